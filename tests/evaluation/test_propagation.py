import pytest

from evaluation.propagation import CONDITIONS, METHODS, cost, placed_rightly, problem


@pytest.mark.parametrize("condition", CONDITIONS[1:])
def test_messages_matter_and_mean_shift_loses_little_to_discrete_propagation(condition):
    shares = placed_rightly(condition, range(2))
    assert shares["Mean shift"] > shares["No messages"] + 0.05
    # Mean shift climbs the nearest hill, so it cannot undo a prediction that is a whole motif out.
    assert shares["Mean shift"] > shares["Discrete"] - 0.05 or condition == "look-alike motifs"


def test_mean_shift_needs_a_fraction_of_the_memory():
    field, _ = problem("clean", 0, reach=12)
    assert cost(METHODS["Mean shift"], field)[1] < cost(METHODS["Discrete"], field)[1] / 5

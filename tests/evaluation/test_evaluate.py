import pytest
from PIL import Image

from archive_lattice import synthetic
from archive_lattice.errors import UsageError
from evaluation import trials
from evaluation.__main__ import main
from evaluation.generated import SETS, generate
from evaluation.labels import read_examples


@pytest.fixture
def folder(tmp_path):
    """Four patterns, the last wrongly labelled with twice its cell, and four one-offs."""
    (tmp_path / "images").mkdir()
    rows = ["Path,Set,Label,Lattices", "unlabelled.png,,,"]
    for seed in range(4):
        regular = synthetic.pattern(170, 160, synthetic.straight(32, 36), seed=seed)
        Image.fromarray(regular).save(tmp_path / "images" / f"r{seed}.png")
        Image.fromarray(synthetic.scattered(120, 120, seed=seed)).save(tmp_path / "images" / f"i{seed}.png")
        rows += [f'r{seed}.png,prints,regular,"{64 if seed == 3 else 32},0,0,36"', f"i{seed}.png,,irregular,"]
    (tmp_path / "truth.csv").write_text("\n".join(rows), "utf-8-sig")
    return tmp_path


def test_a_page_is_refilled_with_tables_and_plots(folder, capsys):
    page = folder / "page.md"
    page.write_text("Before\n<!-- verdicts -->\nstale\n<!-- /verdicts -->\nAfter\n")
    main([str(folder), "--page", str(page), "--scratch", str(folder / "scratch"), "--misses"])
    text, printed = page.read_text("utf-8"), capsys.readouterr().out
    assert "| prints | 4 | 0.750 | 0.750 |" in text and "stale" not in text
    assert text.startswith("Before\n") and text.endswith("After\n")
    for expected in ("Liu et al., 40 peaks", "RWDV", "30% noise", "| flipped | 0.750 |", "miss: r3.png"):
        assert expected in printed
    assert {plot.stem for plot in (folder / "page").iterdir()} == {"geometry", "classification", "noise"}


def test_only_the_default_is_run_again(folder, monkeypatch):
    example = read_examples(folder)[0]
    first = trials.run_trial(example, kept=folder, with_copies=False)
    monkeypatch.delattr(trials, "published_answers")
    again = trials.run_trial(example, kept=folder, with_copies=False)
    assert [a.lattice for a in again.answers["original"].values()] == [
        a.lattice for a in first.answers["original"].values()
    ]


@pytest.mark.parametrize(
    ("row", "complaint"),
    [
        ("r0.png,regulr,", "line 2: the label 'regulr'"),
        ("gone.png,regular,", "no image"),
        ('r0.png,regular,"1,2,3"', "neither a lattice"),
        ('r0.png,regular,"1,2,2,4"', "not parallel"),
        ('r0.png,irregular,"9,0,0,9"', "has no lattice"),
    ],
)
def test_a_bad_label_is_named(folder, row, complaint):
    (folder / "truth.csv").write_text(f"path,label,lattices\n{row}\n")
    with pytest.raises(UsageError, match=complaint):
        read_examples(folder)


def test_generated_patterns_make_a_labelled_folder(tmp_path):
    generate(tmp_path, len(SETS))
    examples = read_examples(tmp_path)
    truths = [(example.label, len(example.lattices), len(example.periods)) for example in examples[:-1]]
    assert truths == 14 * [("regular", 1, 0)] + 5 * [("one_way", 0, 1)] + 6 * [("irregular", 0, 0)]
    assert [example.set for example in examples if example.field] == ["draped"]

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from archive_lattice import analyse, synthetic
from archive_lattice.cloth import Cloth
from archive_lattice.lattice.estimate import estimate
from archive_lattice.lattice.geometry import Lattice
from archive_lattice.synthetic import half_drop, noisy, pattern, rotated, straight


def assert_finds(pixels, basis, tolerance=0.01, **options):
    verdict = estimate(pixels, **options)
    assert verdict.kind == "regular" and verdict.bic_ratio > 1
    assert verdict.lattice.matches(Lattice.of(basis), tolerance=tolerance), verdict.lattice
    return verdict


def recompressed(pixels, quality):
    return cv2.imdecode(
        cv2.imencode(".jpg", pixels, [cv2.IMWRITE_JPEG_QUALITY, quality])[1], cv2.IMREAD_COLOR
    )


@pytest.mark.parametrize("degrees", [0, 3, 30, 45, 77])
@pytest.mark.parametrize("basis", [straight(70.4, 91.7), half_drop(60, 84.5), synthetic.cell("p6", 66)])
def test_any_rotation_is_found_to_a_fraction_of_a_pixel(basis, degrees):
    basis = rotated(basis, degrees)
    assert_finds(noisy(pattern(480, 400, basis, seed=degrees)), basis, tolerance=0.004)


@pytest.mark.parametrize("across", [1.5, 2, 5, 20, 37, 60, 100])
def test_from_under_two_repeats_to_a_hundred(across):
    basis = straight(1500 / across, 0.85 * 1500 / across)
    assert_finds(pattern(1500, 1300, basis, seed=2), basis)


@pytest.mark.parametrize("step", [17, 24, 31, 40, 64])
def test_exact_fine_dots_on_a_large_scan(step):
    assert analyse(synthetic.dots(3200, 2400, straight(step, step))).lattice.matches(
        Lattice.of(straight(step, step)), tolerance=0.02
    )


def test_a_small_repeat_of_a_whole_number_and_a_half_of_pixels_is_not_doubled():
    scan = cv2.resize(
        pattern(1200, 1100, straight(84, 42), seed=1), None, fx=0.25, fy=0.25, interpolation=cv2.INTER_AREA
    )
    assert_finds(scan, straight(21, 10.5))


@pytest.mark.parametrize("size", [(2400, 210), (190, 2000), (16000, 170)])
def test_a_long_narrow_length(size):
    assert_finds(noisy(pattern(*size, straight(88, 97), seed=4)), straight(88, 97))


@pytest.mark.parametrize("seed", range(3))
def test_alternating_colours_are_respected(seed):
    assert_finds(noisy(pattern(520, 480, straight(96, 110), alternate=True, seed=seed)), straight(96, 110))


@pytest.mark.parametrize("group", ["pm", "pg", "pmg"])
def test_a_mirrored_motif_is_not_a_repeat(group):
    basis = synthetic.cell(group, 110)
    assert_finds(noisy(pattern(520, 480, basis, group=group)), basis)


@pytest.mark.parametrize("pitch", [4.3, 7.7, 12])
def test_the_design_wins_over_its_weave_and_the_jpeg_grid(pitch):
    cloth = synthetic.woven(pattern(640, 560, straight(130, 150), seed=5) // 2 + 60, pitch, 0.2)
    assert_finds(recompressed(cloth, 25), straight(130, 150))


@pytest.mark.parametrize("seed", range(4))
def test_stains_a_label_and_uneven_light_do_not_enlarge_the_cell(seed):
    scan = synthetic.worn(pattern(600, 520, half_drop(70, 96), seed=seed), stains=5, seed=seed)
    assert_finds(noisy(synthetic.unevenly_lit(scan, seed=seed)), half_drop(70, 96))


def test_slack_cloth_keeps_its_cell():
    pixels, _ = synthetic.slack(synthetic.textile(straight(80, 92), seed=1), 560, 500, 3.0)
    assert_finds(noisy(pixels), straight(80, 92), tolerance=0.03)


def test_a_mount_is_left_out_of_the_cloth():
    pixels, box = synthetic.mounted(pattern(480, 440, half_drop(56, 80)))
    assert assert_finds(noisy(pixels), half_drop(56, 80)).cloth == pytest.approx(box, abs=8)


def askew(pixels, degrees, ground):
    return np.asarray(Image.fromarray(pixels).rotate(-degrees, Image.BILINEAR, expand=True, fillcolor=ground))


@pytest.mark.parametrize("degrees", [12, 30, 45])
@pytest.mark.parametrize("on_a_board", [False, True])
def test_the_edges_of_a_cloth_laid_askew_do_not_double_its_cell(degrees, on_a_board):
    faint = pattern(480, 440, half_drop(64, 90), seed=degrees) // 4 + 150
    pixels = askew(synthetic.mounted(faint)[0] if on_a_board else faint, degrees, "black")
    assert_finds(noisy(pixels, 2), rotated(half_drop(64, 90), degrees))


def test_motifs_on_a_plain_ground_are_not_taken_for_a_mounted_cloth():
    assert estimate(pattern(400, 380, straight(190, 180), seed=3)).cloth == (0, 0, 400, 380)


def test_only_masked_pixels_are_judged():
    pixels = synthetic.scattered(500, 460)
    mask = np.hypot(*(np.indices((460, 500)) - 230)) < 200
    pixels[mask] = pattern(500, 460, straight(52, 61))[mask]
    assert_finds(pixels, straight(52, 61), cloth=Cloth.where(mask))


def test_a_hint_is_listed_but_not_believed():
    hint = Lattice.of(straight(150, 140))
    verdict = assert_finds(pattern(480, 440, straight(50, 70)), straight(50, 70), hints=[hint])
    assert any(hypothesis.lattice.matches(hint) for hypothesis in verdict.hypotheses)


@pytest.mark.parametrize("period", [(48, 0), (0, 83.8), (82, 62), (-9, 31), (170, 6)])
def test_stripes_are_one_way_with_their_period(period):
    verdict = estimate(noisy(synthetic.woven(synthetic.stripes(900, 720, period), 3.4, 0.05)))
    assert (verdict.kind, verdict.lattice, verdict.is_regular) == ("one_way", None, False)
    assert verdict.period == pytest.approx(period, abs=max(0.6, 0.015 * np.hypot(*period)))


def test_a_border_is_one_way():
    pixels = synthetic.plain(900, 400).copy()
    pixels[70:330] = pattern(900, 260, straight(120, 260))
    verdict = estimate(noisy(pixels))
    assert verdict.kind == "one_way"
    assert verdict.period == pytest.approx((120, 0), abs=0.6)


def halftone(pixels, pitch):
    y, x = np.indices(pixels.shape[:2]) * 2 * np.pi / pitch
    return (pixels > 128 + 64 * (np.cos(x) + np.cos(y))[..., None]) * np.uint8(255)


NO_REPEAT = {
    "blank": lambda: synthetic.plain(300, 200),
    "one pixel": lambda: synthetic.plain(1, 1),
    "one row": lambda: pattern(500, 1),
    "tiny": lambda: pattern(12, 12, straight(4, 4)),
    "noise": lambda: noisy(synthetic.plain(), 30),
    "jpeg grid": lambda: recompressed(noisy(synthetic.plain(640, 480), 6), 15),
    "fine weave": lambda: noisy(synthetic.woven(synthetic.plain(800, 640), 4.3, 0.15)),
    "coarse weave": lambda: noisy(synthetic.woven(synthetic.plain(800, 640), 10, 0.15)),
    "painting": synthetic.painting,
    "faint painting": lambda: synthetic.painting() // 8 + 100,
    "painting on canvas": lambda: synthetic.woven(synthetic.painting(700, 600), 7, 0.12),
    "halftone": lambda: halftone(synthetic.painting(700, 600), 6),
    "framed painting": lambda: np.pad(
        synthetic.painting(420, 330) // 6, ((30, 30), (30, 30), (0, 0)), constant_values=230
    ),
    "askew on a rough table": lambda: noisy(askew(synthetic.painting() // 8 + 40, 12, "white"), 20),
    "embroidery": synthetic.scattered,
    "mounted embroidery": lambda: synthetic.mounted(synthetic.scattered())[0],
}


@pytest.mark.parametrize("name", NO_REPEAT)
def test_no_repeat_is_irregular(name):
    verdict = estimate(NO_REPEAT[name]())
    assert (verdict.kind, verdict.lattice, verdict.period) == ("irregular", None, None)
    assert not verdict.is_regular


def test_the_ratio_ranks_by_regularity():
    designs = [pattern(480, 440, straight(70, 84), seed=seed) for seed in range(4)]
    ratios = [
        np.mean([estimate(noisy(synthetic.worn(each, stains=stains), noise)).bic_ratio for each in designs])
        for stains, noise in ((0, 0), (4, 25), (8, 60))
    ]
    assert ratios == sorted(ratios, reverse=True) and ratios[-1] > 1


def test_the_ratio_changes_little_with_resolution_or_contrast():
    scan = synthetic.unevenly_lit(pattern(1200, 1100, straight(190, 230)))
    halved = cv2.resize(scan, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
    for copy in halved, scan // 2 + 64:
        assert estimate(copy).bic_ratio == pytest.approx(estimate(scan).bic_ratio, rel=0.1)


def test_confidence_dips_where_a_difference_between_repeats_begins_to_count():
    clear = noisy(pattern(512, 504, straight(64, 72)), 6)
    other = pattern(512, 504, straight(128, 144), seed=9)
    verdicts = [
        estimate(cv2.addWeighted(clear, 1 - share, other, share, 0)) for share in np.linspace(0, 0.5, 21)
    ]
    assert verdicts[-1].lattice.area == pytest.approx(4 * verdicts[0].lattice.area, rel=0.02)
    assert min(verdicts[0].confidence, verdicts[-1].confidence) > 0.9
    assert min(verdict.confidence for verdict in verdicts) < 0.8


@pytest.mark.parametrize(
    "basis", [straight(64, 72), straight(40, 130), half_drop(85, 118), synthetic.cell("p6", 66)]
)
def test_even_a_clean_lattice_has_a_runner_up(basis):
    verdict = estimate(pattern(450, 360, basis))
    assert verdict.runner_up.area == pytest.approx(2 * verdict.lattice.area, rel=0.02)


@st.composite
def any_image(draw):
    """Noise, flat colour and exact tilings of it, at any size and contrast."""
    height, width, tall, wide = (draw(st.integers(1, most)) for most in (330, 330, 150, 150))
    levels = draw(st.sampled_from([1, 2, 8, 256]))
    tile = np.random.default_rng(draw(st.integers(0, 99))).integers(0, levels, (tall, wide, 3), np.uint8)
    return np.pad(tile * np.uint8(draw(st.sampled_from([1, 255]))), ((0, 330), (0, 330), (0, 0)), "wrap")[
        :height, :width
    ]


@pytest.mark.filterwarnings("error::RuntimeWarning")
@settings(derandomize=True, max_examples=150, deadline=None)
@given(any_image())
def test_both_bics_are_positive_and_decide_on_any_image(pixels):
    verdict = estimate(pixels)
    bics = [hypothesis.bic for hypothesis in verdict.hypotheses]
    assert verdict.bic_irregular > 0 and all(bic > 0 for bic in bics) and bics == sorted(bics)
    assert (verdict.kind == "regular") == verdict.is_regular == (verdict.lattice is not None)
    assert 0 <= verdict.confidence <= 1

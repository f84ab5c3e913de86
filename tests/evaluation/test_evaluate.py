import pytest
from PIL import Image

from archive_lattice import synthetic
from archive_lattice.errors import UsageError
from evaluation import masters, trials
from evaluation.__main__ import main
from evaluation.generated import SETS, generate
from evaluation.labels import read_examples
from evaluation.trials import Extent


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
    assert "| prints | 4 | 0.750 |" in text and "stale" not in text
    assert text.startswith("Before\n") and text.endswith("After\n")
    for expected in ("Liu et al., 40 peaks", "RWDV", "30% noise", "| flipped | 0.750 |", "miss: r3.png"):
        assert expected in printed
    assert {plot.stem for plot in (folder / "page").iterdir()} == {"geometry", "classification", "noise"}


@pytest.fixture
def collection(folder):
    """A museum set in two folds, whose only miss is a wrongly labelled image of the check fold."""
    Image.fromarray(synthetic.stripes(900, 300, (90, 0))).save(folder / "images" / "stripes.png")
    rows = [
        "path,set,fold,label,lattices,tags",
        'r0.png,museum,tune,regular,"32,0,0,36",floral faint',
        'r1.png,museum,check,regular,"64,0,0,36",faint',
        'stripes.png,museum,check,one_way,"90,0",',
        "r2.png,museum,check,arguable,,",
    ]
    (folder / "truth.csv").write_text("\n".join(rows))
    return [str(folder), "--scratch", str(folder / "scratch")]


def test_a_collection_is_reported_by_fold_label_and_tag_without_the_slow_methods(
    collection, capsys, monkeypatch
):
    monkeypatch.delattr(trials, "published_answers")
    main([*collection, "--reduced"])
    printed = capsys.readouterr().out
    assert printed.startswith("## Collections\n\n| Images | museum, check | museum, all |")
    assert "| All | 0.500 (2) | 0.667 (3) |" in printed
    assert "| Labelled one_way | 1.000 (1) | 1.000 (1) |" in printed
    assert "| Tagged faint | 0.000 (1) | 0.500 (2) |" in printed
    assert "Same answer at 300 px |\n| --- | --: | --: | --: |\n| museum | 1 | 1.000 | 1.000 |" in printed


def test_one_fold_is_measured_alone(collection, capsys):
    main([*collection, "--fold", "tune"])
    assert "| Images | museum, tune |\n| --- | --: |\n| All | 1.000 (1) |" in capsys.readouterr().out
    with pytest.raises(UsageError, match="fold 'tuen'"):
        main([*collection, "--fold", "tuen"])


def test_the_default_alone_leaves_the_other_tables_of_a_page(folder, monkeypatch):
    monkeypatch.delattr(trials, "published_answers")
    page = folder / "page.md"
    page.write_text("<!-- verdicts -->stale<!-- /verdicts --><!-- noise -->kept<!-- /noise -->")
    main([str(folder), "--default-only", "--page", str(page), "--scratch", str(folder / "scratch")])
    assert "stale" not in page.read_text() and "kept" in page.read_text()


def test_a_master_and_its_jpegs_are_judged_in_the_master_s_pixels(monkeypatch, capsys):
    monkeypatch.setattr(masters, "MASTER_SIZE", (1500, 1000))
    monkeypatch.setattr(masters, "MASTER_KINDS", ("stripes",))
    main(["--masters", "1"])
    assert "| stripes | 1 | 1.000 | 1.000 | 1.000 | 1.000 | 1.000 |" in capsys.readouterr().out


def test_only_the_default_is_run_again(folder, monkeypatch):
    example = read_examples(folder)[0]
    first = trials.run_trial(example, kept=folder, extent=Extent(published=True))
    monkeypatch.delattr(trials, "published_answers")
    again = trials.run_trial(example, kept=folder, extent=Extent(published=True))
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
        ('r0.png,regular,"9,0"', "needs four numbers"),
        ('r0.png,one_way,"0,0"', "not zero"),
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
    assert truths == 14 * [("regular", 1, 0)] + 5 * [("one_way", 0, 1)] + 7 * [("irregular", 0, 0)]
    assert [example.set for example in examples if example.field] == ["draped"]

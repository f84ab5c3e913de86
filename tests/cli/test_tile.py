import pytest
from PIL import Image
from typer.testing import CliRunner

from archive_lattice import synthetic
from archive_lattice.cli import app
from archive_lattice.cli.tile import tile
from archive_lattice.design.tile import NoTile
from archive_lattice.errors import UsageError


@pytest.fixture
def scan(tmp_path):
    pixels = synthetic.pattern(160, 180, synthetic.half_drop(40, 60))
    Image.fromarray(pixels).save(tmp_path / "scan.png", dpi=(300, 300))
    return tmp_path / "scan.png"


def test_the_command_writes_a_tile_and_its_preview(scan, tmp_path):
    done = CliRunner().invoke(app, ["tile", str(scan), str(tmp_path / "new/tile.tif"), "--ppi", "100"])
    assert done.exit_code == 0, done.output
    assert "half-drop, repeat 40 × 60 px (1.0 × 1.5 cm)" in done.stdout
    with Image.open(tmp_path / "new/tile.tif") as made, Image.open(tmp_path / "new/tile-preview.png") as laid:
        assert (made.format, made.size, laid.size) == ("TIFF", (80, 60), (240, 180))
        assert made.info["dpi"] == (100, 100)


def test_embedded_dpi_is_a_scale_only_if_trusted(scan, tmp_path, capsys):
    tile(scan, tmp_path / "tile.png")
    assert "not known" in capsys.readouterr().out
    (tmp_path / "scans.toml").write_text("[scale]\ntrust_dpi = true\n")
    tile(scan, tmp_path / "tile.png", config=tmp_path / "scans.toml")
    assert "(0.3 × 0.5 cm)" in capsys.readouterr().out


@pytest.mark.parametrize("name", ["scan.png", "link.png", "master.png", "other.png", "tile.jpg"])
def test_no_master_is_overwritten(scan, tmp_path, name):
    (tmp_path / "link.png").symlink_to(scan)
    for master in ("master.png", "other-preview.png"):
        (tmp_path / master).write_bytes(scan.read_bytes())
    before = {file: file.read_bytes() for file in tmp_path.iterdir()}
    with pytest.raises(UsageError):
        tile(scan, tmp_path / name)
    assert {file: file.read_bytes() for file in tmp_path.iterdir()} == before


def test_an_image_with_no_repeat_writes_nothing(tmp_path):
    Image.fromarray(synthetic.painting(200, 200)).save(tmp_path / "painting.png")
    with pytest.raises(NoTile, match="no repeat is in view"):
        tile(tmp_path / "painting.png", tmp_path / "tile.png")
    assert not (tmp_path / "tile.png").exists()

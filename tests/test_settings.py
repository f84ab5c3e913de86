import re
import tomllib
from pathlib import Path

import msgspec
import pytest

from archive_lattice.settings import Settings, SettingsError, ThumbnailSettings

PROJECT = Path(__file__).parent.parent
KEYS = [
    (section.name, key)
    for section in msgspec.structs.fields(Settings)
    for key in section.type.__struct_fields__
]
MISTAKES = [
    ("[thumbnial]\nsize = 128", "thumbnial"),
    ("[thumbnail]\nsise = 128", "sise"),
    ("[thumbnail]\nsize = 4", "size"),
    ("[thumbnail]\nsize = '256'", "size"),
    ("[analysis]\nmethod = 'best'", "method"),
    ("[files]\ninclude = '*.tif'", "include"),
    ("[paper]\nvariance = nan", "variance"),
    ("[scale.folders]\nsilk = inf", "folders"),
    ("[metadata]\npattern = '('", "pattern"),
]


def test_the_default_file_is_the_defaults():
    assert Settings.load(PROJECT / "configs/default.toml") == Settings()


def test_the_nightly_example_loads():
    assert Settings.load(PROJECT / "configs/nightly.toml").run.workers


@pytest.mark.parametrize(("section", "key"), KEYS)
def test_every_setting_is_shown_and_documented(section, key):
    assert re.search(rf"^(# )?{key} = ", (PROJECT / "configs/default.toml").read_text(), re.MULTILINE)
    assert f"`{section}.{key}`" in (PROJECT / "docs/settings.md").read_text()


@pytest.mark.parametrize(("text", "key"), MISTAKES)
def test_a_mistake_is_named_in_toml_and_in_python(tmp_path, text, key):
    (tmp_path / "settings.toml").write_text(text)
    with pytest.raises(SettingsError, match=key):
        Settings.load(tmp_path / "settings.toml")
    with pytest.raises((SettingsError, TypeError), match=key):
        Settings(**tomllib.loads(text))


def test_a_section_made_in_python_is_checked():
    with pytest.raises(SettingsError, match="quality = 0"):
        ThumbnailSettings(quality=0)


def test_a_file_saved_by_notepad(tmp_path):
    file, text = tmp_path / "settings.toml", "[thumbnail]\r\nsize = 128 # côté\r\n"
    file.write_bytes(text.encode("utf-8-sig"))
    assert Settings.load(file) == Settings(thumbnail={"size": 128})
    file.write_bytes(text.encode("utf-16"))
    with pytest.raises(SettingsError, match="UTF-8"):
        Settings.load(file)

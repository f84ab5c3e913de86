"""Makes format-2.tar.gz. It needs the code of release 0.2.0, which wrote catalogue format 2:

git worktree add ../format-2 b51f16d && PYTHONPATH=../format-2 python tests/released/make_format_2.py
"""

import shutil
import tarfile
import tempfile
from pathlib import Path

import pyarrow.parquet as pq
from PIL import Image

from archive_lattice import Catalogue, Settings, index, synthetic
from archive_lattice.catalogue import parts
from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.curation.arrangements import Arrangement, Arrangements, identities_of
from archive_lattice.curation.corrections import Corrections
from archive_lattice.curation.reviewing import review

SETTINGS = Settings(
    thumbnail={"size": 64, "preview_size": 96}, scale={"column": "PPI"}, store={"keep": "none"}
)
RECORDS = """File,Title,Maker,Date,PPI
prints/plain.png,Églantine,Morris,1883,25.4
prints/redrawn.png,Willow,Morris,c. 1900,50.8
prints/pending.png,Trellis,Liberty,1930s,25.4
lost/corrected.png,Shawl,Liberty,1950,
"""
PATTERNS = (
    *("prints/plain", "prints/redrawn", "prints/pending", "prints/confirmed"),
    *("irregular", "undone", "damaged", "lost/corrected", "measured", "front", "back"),
)


def make(root):
    archive, out = root / "archive", root / "out"
    parts.ROWS_PER_PART, folder = 8, OutFolder(out)

    def stored(name):
        rows = (row for part in folder.parts() for row in parts.read_part(part).to_pylist())
        return next(row for row in rows if row["path"] == f"{name}.png")

    def decide(name, decision, **vectors):
        review(folder, stored(name), decision, SETTINGS, curator="Ada", **vectors)

    def arrange(action, *names, **details):
        images = identities_of([stored(name) for name in names])
        Arrangements(folder).add(Arrangement(action=action, images=images, **details), curator="Ada")

    for seed, name in enumerate(PATTERNS):
        (archive / name).parent.mkdir(parents=True, exist_ok=True)
        pixels = synthetic.pattern(128, 112, ((24 + seed, 0), (0, 28)), seed=seed)
        Image.fromarray(pixels).quantize(16).save(archive / f"{name}.png")
    shutil.copy(archive / "measured.png", archive / "measured copy.png")
    (archive / "broken.jpg").write_text("no image")
    (root / "records.csv").write_text(RECORDS, "utf-8")
    index(archive, out, SETTINGS, metadata=root / "records.csv", workers=1)

    decide("prints/redrawn", "redrawn", t1=(50, 0), t2=(0, 28))
    decide("prints/confirmed", "confirmed")
    for name in "irregular", "undone", "lost/corrected":
        decide(name, "irregular")
    arrange("ruler", "measured", ppi=127.0)
    arrange("join", "front", "back", kind="object")
    arrange("join", "prints/plain", "prints/confirmed", "lost/corrected", kind="family")
    (archive / "lost/corrected.png").unlink()
    (archive / "damaged.png").write_text("no longer an image")
    index(archive, out, workers=1)

    # No run folds these two.
    decide("prints/pending", "redrawn", t1=(52, 0))
    Corrections(out).undo(stored("undone"), curator="Ada")
    pq.write_table(Catalogue(out).query("FROM images ORDER BY path"), root / "shown.parquet")
    folder.reserve.unlink()  # It holds only random bytes.
    for file in [folder.config_file, *folder.runs.iterdir()]:
        file.write_text(file.read_text().replace(str(root), "/srv/textiles"))


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        make(Path(scratch))
        with tarfile.open(Path(__file__).with_name("format-2.tar.gz"), "w:gz") as bundle:
            bundle.add(scratch, ".", filter=anonymous)

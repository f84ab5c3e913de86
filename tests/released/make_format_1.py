"""Makes format-1.tar.gz. It needs the code of commit 0bb5724, which wrote catalogue format 1:

git worktree add ../format-1 0bb5724 && PYTHONPATH=../format-1 python tests/released/make_format_1.py
"""

import tarfile
import tempfile
from pathlib import Path

import pyarrow.parquet as pq
from PIL import Image

from archive_lattice import Catalogue, Settings, index, synthetic
from archive_lattice.catalogue import corrections, layout, parts, reader, reviewing

SETTINGS = Settings(
    thumbnail={"size": 48, "preview_size": 48}, scale={"column": "PPI"}, store={"keep": "none"}
)
RECORDS = """File,Title,Maker,Date,PPI
prints/plain.png,Églantine,Morris,1883,25.4
prints/redrawn.png,Willow,Morris,c. 1900,50.8
prints/pending.png,Trellis,Liberty,1930s,25.4
lost/draped.png,Shawl,Liberty,1950,
"""
PATTERNS = (
    *("prints/plain", "prints/redrawn", "prints/pending", "prints/confirmed"),
    *("irregular", "undone", "damaged", "lost/corrected"),
)


def make(root):
    archive, out = root / "archive", root / "out"

    def add(name, pixels):
        (archive / name).parent.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).quantize(16).save(archive / f"{name}.png")

    def stored(name):
        return next(filter(None, (reader.stored_row(part, f"{name}.png") for part in folder.parts())))

    def review(name, decision, **vectors):
        reviewing.review(folder, stored(name), decision, SETTINGS, **vectors)

    parts.ROWS_PER_PART, folder = 6, layout.Layout(out)
    (root / "records.csv").write_text(RECORDS, "utf-8")
    add("stripes", synthetic.stripes(128, 112, period=(16, 0)))
    index(archive, out, Settings(store={"keep": "all"}), workers=1)  # This one gets a working copy.
    for seed, name in enumerate(PATTERNS):
        add(name, synthetic.pattern(128, 112, ((24 + seed, 0), (0, 28)), seed=seed))
    cloth = synthetic.textile(synthetic.straight(52, 60), seed=1)
    add("lost/draped", synthetic.draped(cloth, 760, 660, seed=1)[0])
    (archive / "broken.jpg").write_text("no image")
    index(archive, out, SETTINGS, metadata=root / "records.csv", workers=1)

    review("prints/redrawn", "redrawn", t1=(50, 0), t2=(0, 28))
    review("prints/confirmed", "confirmed")
    review("lost/draped", "confirmed")
    for name in "irregular", "undone", "lost/corrected":
        review(name, "irregular")
    for name in "draped", "corrected":
        (archive / f"lost/{name}.png").unlink()
    (archive / "damaged.png").write_text("no longer an image")
    index(archive, out, workers=1)

    # No run folds these two.
    review("prints/pending", "redrawn", t1=(52, 0))
    corrections.Corrections(out).undo(stored("undone"))
    pq.write_table(Catalogue(out).query("FROM images ORDER BY path"), root / "shown.parquet")
    for file in [folder.memory, *folder.runs.iterdir()]:
        file.write_text(file.read_text().replace(str(root), "/srv/textiles"))


def anonymous(member):
    return member.replace(uid=0, gid=0, uname="", gname="", deep=False)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        make(Path(scratch))
        with tarfile.open(Path(__file__).with_name("format-1.tar.gz"), "w:gz") as bundle:
            bundle.add(scratch, ".", filter=anonymous)

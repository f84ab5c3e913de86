"""What the Problems tab shows: how the last run ended, and the files and folders that need attention."""

from collections.abc import Iterator, Mapping
from datetime import datetime
from itertools import groupby
from typing import Any

import msgspec

from archive_lattice.browse.gallery import Gallery
from archive_lattice.curation.corrections import KEY_COLUMNS, Corrections
from archive_lattice.pipeline.plan.vanished import lineage, vanished_folders
from archive_lattice.pipeline.report import RunReport
from archive_lattice.query.sql import listed

MOST_LISTED = 200  # The page lists this many of each kind, and `query` or the run's log has the rest.
# A page's first piece stands for its file. The piece's review is not the one that the file's row holds.
_FILES = (
    "(SELECT * REPLACE (if(piece IS NULL, review, NULL) AS review) FROM gallery WHERE coalesce(piece, 1) = 1)"
)


class Item(msgspec.Struct, rename="camel"):
    name: str
    note: str | None = None
    date: datetime | None = None
    is_image: bool = False
    """Whether the name is the path of an image that the page can open."""


class Trouble(msgspec.Struct, rename="camel", kw_only=True):
    """Files or folders that share a problem."""

    title: str
    advice: str = ""
    items: list[Item]
    dated: str | None = None
    """What the items' dates are, such as "last read"."""
    needs_person: bool = True
    total: int = 0
    """How many there are. By default, as many as there are items before the list is cut."""

    def __post_init__(self) -> None:
        self.total, self.items = self.total or len(self.items), self.items[:MOST_LISTED]


class Problems(msgspec.Struct):
    run: dict[str, Any] | None
    troubles: list[Trouble]
    count: int
    """How many things need a person. A run that did not finish is one."""


def problems_of(gallery: Gallery, run: RunReport | None, corrections: Corrections) -> Problems:
    """The problems of a catalogue and its last run, the gravest first."""
    troubles = [
        _corrupt_masters(gallery),
        *_of_reviews(gallery, corrections),
        *(_unreached(run) if run else ()),
        _vanished_folders(gallery),
        *_failures_by_cause(gallery),
        *(_remarks(run) if run else ()),
    ]
    summary = {"outcome": run.outcome, "error": run.error, "started": run.started} if run else None
    is_unfinished = run is not None and run.outcome not in ("done", "running")
    count = is_unfinished + sum(trouble.total for trouble in troubles if trouble.needs_person)
    return Problems(summary, [trouble for trouble in troubles if trouble.total], count)


def _corrupt_masters(gallery: Gallery) -> Trouble:
    rows = gallery.table(
        f"SELECT path, error, indexed_at FROM {_FILES} "
        "WHERE status = 'failed' AND kind IS NOT NULL ORDER BY path"
    )
    return Trouble(
        title="Masters that were sound and are now corrupt or unreadable",
        advice="Restore them from a backup. The catalogue keeps what it knew of each.",
        items=[Item(row["path"], row["error"], row["indexed_at"], is_image=True) for row in rows.to_pylist()],
        dated="analysed",
    )


def _failures_by_cause(gallery: Gallery) -> list[Trouble]:
    rows = gallery.table(
        f"SELECT path, error, coalesce(will_retry, false) AS will_retry, modified FROM {_FILES} "
        "WHERE status = 'failed' AND kind IS NULL ORDER BY error, will_retry, path"
    )
    troubles = [
        Trouble(
            title=f"Could not be read: {error}",
            advice="A later run will try again." if will_retry else "",
            items=[Item(row["path"], date=row["modified"]) for row in group],
            dated="modified",
        )
        for (error, will_retry), group in groupby(
            rows.to_pylist(), lambda row: (row["error"], row["will_retry"])
        )
    ]
    return sorted(troubles, key=lambda trouble: -trouble.total)


def _vanished_folders(gallery: Gallery) -> Trouble:
    """They are found from the rows, because only the first night without a folder reports it."""
    missing = gallery.table(f"SELECT path, missing_since FROM {_FILES} WHERE status = 'missing'")
    present = gallery.table(f"SELECT path FROM {_FILES} WHERE status != 'missing' AND {len(missing) > 0}")
    folders = vanished_folders(missing["path"], present["path"])
    since: dict[str, datetime] = {}
    for row in missing.sort_by("missing_since").to_pylist():
        for folder in lineage(row["path"]):
            since.setdefault(folder, row["missing_since"])
    return Trouble(
        title="Folders that have vanished",
        advice="Their rows are kept, and marked as missing.",
        items=[Item(folder, _files(count), since.get(folder)) for folder, count in folders.items()],
        dated="missing since",
        needs_person=False,  # The run's unaccepted losses are those that do.
    )


def _of_reviews(gallery: Gallery, corrections: Corrections) -> Iterator[Trouble]:
    reviewed = "true" if corrections else "review IS NOT NULL"
    keys = gallery.table(f"SELECT {listed(KEY_COLUMNS)} FROM {_FILES} WHERE {reviewed}")
    yield Trouble(
        title="Reviews that are missing from the corrections",
        advice="Restore OUT/corrections from a backup, or run “index --rebuild-corrections”.",
        items=[Item(path, is_image=True) for path in corrections.forgotten(keys)],
    )
    yield Trouble(
        title="Changed since a curator reviewed them",
        advice="The decision is kept, and applies again if the earlier image comes back. "
        "Review the new image to clear it from this list.",
        items=[Item(path, is_image=True) for path in corrections.lost(keys)],
    )


def _unreached(run: RunReport) -> Iterator[Trouble]:
    yield Trouble(
        title="Places that the run could not enter",
        advice="The rows of the images inside were left as they were, and new images there were not seen.",
        items=_noted(run.unreadable),
    )
    yield Trouble(
        title="Places that have lost all or most of their files",
        advice="Check that every share is mounted. If the loss is meant, run “index --accept PLACE”.",
        items=_noted({place: _files(count) for place, count in run.unaccepted_losses.items()}),
    )
    yield Trouble(
        title="Links that lead nowhere",
        advice="Mend each link, or run “index --accept LINK”.",
        items=_noted({link: f"to {target}" for link, target in run.broken_links.items()}),
    )


def _remarks(run: RunReport) -> Iterator[Trouble]:
    if run.metadata:
        yield Trouble(
            title="Images whose record is in doubt",
            advice="They were given no record, because the one that fits might be another object's.",
            items=list(map(Item, run.metadata.examples.get("doubtful_images", []))),
            total=run.metadata.doubtful_images,
        )
    yield Trouble(
        title="Types of image that were skipped",
        advice="These formats cannot be read, so the files have no rows.",
        items=_noted({suffix: _files(count) for suffix, count in run.unsupported.items()}),
        needs_person=False,
    )
    deferred = (
        [f"{_files(run.deferred)} changed or went out of reach, and will be read next time."]
        if run.deferred
        else []
    )
    notes = [*run.repairs, *run.warnings, *deferred]
    yield Trouble(title="Notes from the run", items=list(map(Item, notes)), needs_person=False)


def _noted(notes: Mapping[str, str]) -> list[Item]:
    return [Item(name, note) for name, note in notes.items()]


def _files(count: int) -> str:
    return f"{count:,} file{'' if count == 1 else 's'}"

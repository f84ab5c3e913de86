"""Working out all that depends on more than one row: the index of features, the groups and the scales."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.catalogue.ledger import release_memory
from archive_lattice.catalogue.writer import Writer
from archive_lattice.curation.arrangements import Arrangement
from archive_lattice.curation.corrections import Corrections
from archive_lattice.curation.sharing import share_with_new_copies
from archive_lattice.pipeline.fingerprint import METHOD_VERSION
from archive_lattice.pipeline.ties import Ties
from archive_lattice.records.facts import unshared_scales
from archive_lattice.records.scale import Scale, Scales, with_scale
from archive_lattice.relations.clusters import Clusters, stamps_of
from archive_lattice.relations.digests import digest, digests, places_in
from archive_lattice.relations.entries import SCALE_COLUMNS, Entries, update_register
from archive_lattice.relations.families import FamilyIds
from archive_lattice.relations.feature_index import FeatureIndex
from archive_lattice.relations.features import unpacked
from archive_lattice.relations.group_file import GroupFile, group_rows
from archive_lattice.relations.groups import Groups, find_groups
from archive_lattice.relations.holdings import Holdings
from archive_lattice.relations.links import update_links
from archive_lattice.relations.measures import Measures
from archive_lattice.relations.scales import Scaling, find_scales
from archive_lattice.settings import Settings


def update_relations(
    out_folder: OutFolder, settings: Settings, arrangements: list[Arrangement], *, verify: bool
) -> list[str]:
    """Do the work of `relate`."""
    entries = Entries(out_folder, settings.metadata.pattern)
    _update_index(entries, verify=verify)
    links = update_links(entries)
    release_memory()
    ties = Ties(entries, links, arrangements)
    clusters = Clusters(entries, digest([METHOD_VERSION, settings.scale, settings.metadata.pattern]))
    ties.add_to(clusters, Corrections(out_folder.root).latest_numbers())
    release_memory()
    doubtful = _update_groups(entries, clusters, ties, settings, everywhere=verify)
    if not doubtful:
        return []
    return [
        f"The scale in {len(doubtful):,} of the records is not used, since it could be that of several "
        f"different pictures, such as {min(doubtful)}. Give each file its own row, or measure a ruler"
    ]


def _update_index(entries: Entries, *, verify: bool) -> None:
    def features_of(keys: np.ndarray) -> Iterator[np.ndarray]:
        positions = entries.of_pictures(keys).tolist()
        rows = dict(entries.read(positions, ["features"]))
        return (unpacked(rows[position]["features"]) for position in positions)

    FeatureIndex(entries.out_folder).update(entries["picture"][entries.pictures], features_of, verify=verify)


def _update_groups(
    entries: Entries, clusters: Clusters, ties: Ties, settings: Settings, *, everywhere: bool
) -> list[str]:
    """Group and scale the clusters that have changed, or all. Returns the paths whose scale is doubtful."""
    stored, sums, is_image = GroupFile(entries.out_folder), clusters.sums(), entries["piece"] == 0
    stamps = stamps_of(sums, entries["location"], entries["scale"])
    is_due = clusters.around(is_image & (everywhere | (places_in(stamps, stored.stamps) < 0)))
    is_kept = places_in(stored.stamps, stamps[is_image & ~is_due]) >= 0
    due, former = np.flatnonzero(is_due), np.full(len(entries), -1)
    former[due] = stored.former_ids(entries, due, ~is_kept)
    # The parts of a family that has split must be in one batch, so that only one of them keeps its id.
    clusters.tie_equals(np.flatnonzero(former >= 0), former[former >= 0])
    family_ids, measures, has_rescaled = FamilyIds(stored.ids), Measures(entries), False
    # The file is replaced last, so whatever an interrupted night leaves undone is still due on the next.
    with stored.rewriting(is_kept, is_adding=len(due) > 0) as write:
        for batch in clusters.batches(due):
            holdings = Holdings(entries, batch)
            groups, (scales, doubtful) = _worked_out(holdings, ties, measures, settings)
            scale_columns = _as_columns(scales, len(holdings))
            has_rescaled |= _write_scales(entries.out_folder, holdings, scales)
            share_with_new_copies(entries.out_folder, holdings, groups.best_copy)
            positions, images = holdings.positions, holdings.positions[: len(holdings)]
            ids = family_ids.assign(groups.families, former[positions], entries["content"][positions])
            new_stamps = stamps_of(sums[images], entries["location"][images], digests(*scale_columns))
            write(group_rows(holdings, groups, ids=ids, stamps=new_stamps, doubtful=doubtful))
        measures.store()
    if has_rescaled:
        update_register(entries.out_folder, settings.metadata.pattern)
    return stored.doubtful


def _worked_out(
    holdings: Holdings, ties: Ties, measures: Measures, settings: Settings
) -> tuple[Groups, Scaling]:
    facts = ties.facts_within(holdings)
    named = facts.filter(pc.field("place") >= 0).select(["path", "object"]).drop_null().to_pydict()
    groups = find_groups(
        holdings,
        ties.links_within(holdings),
        ties.regroupings_within(holdings),
        recorded=dict(zip(named["path"], named["object"], strict=True)),
        pattern=settings.metadata.pattern,
    )
    stated, rulers = Scales(settings.scale, unshared_scales(facts)), ties.rulers_within(holdings)
    return groups, find_scales(holdings, groups, measures, stated=stated, facts=facts, rulers=rulers)


def _as_columns(scales: dict[int, Scale], count: int) -> list[pa.Array]:
    """The SCALE_COLUMNS of that many images."""
    ppi, sources = zip(*(scales.get(place, (None, None)) for place in range(count)), strict=True)
    return [pa.array(ppi, pa.float64()), pa.array(sources, pa.string())]


def _write_scales(out_folder: OutFolder, holdings: Holdings, scales: dict[int, Scale]) -> bool:
    """Rewrite the rows whose scale has changed, and return whether any has."""
    stored = zip(*holdings.table.select(SCALE_COLUMNS).to_pydict().values(), strict=True)
    changed = [place for place, scale in enumerate(stored) if scale != scales.get(place, (None, None))]
    wanted = {holdings.paths[place]: scales.get(place) for place in changed}
    writer = Writer(out_folder, finish=lambda row: with_scale(row, wanted[row["path"]]))
    writer.amend(holdings.slots(changed), {})
    return bool(changed)

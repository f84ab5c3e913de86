"""Working out all that depends on more than one row: the index of features, the groups and the scales."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.catalogue.writer import Writer
from archive_lattice.curation.arrangements import Arrangement, Identity
from archive_lattice.curation.sharing import share_with_new_copies
from archive_lattice.records.facts import FACTS, unshared_scales
from archive_lattice.records.scale import Scale, Scales, with_scale
from archive_lattice.relations.feature_index import FeatureIndex
from archive_lattice.relations.features import unpacked
from archive_lattice.relations.files import read_table
from archive_lattice.relations.groups import find_groups, store_groups
from archive_lattice.relations.holdings import Holdings
from archive_lattice.relations.links import update_links
from archive_lattice.relations.measures import Measures
from archive_lattice.relations.partition import Regrouping
from archive_lattice.relations.scales import find_scales
from archive_lattice.settings import Settings


def update_relations(
    out_folder: OutFolder, settings: Settings, arrangements: list[Arrangement], *, verify: bool
) -> list[str]:
    """Do the work of `relate`."""
    holdings, facts = Holdings(out_folder), read_table(out_folder.facts, FACTS)
    _update_index(out_folder, holdings, verify=verify)
    regroupings, rulers = _placed(arrangements, holdings)
    named = facts.select(["path", "object"]).drop_null().to_pydict()
    groups = find_groups(
        holdings,
        update_links(out_folder, holdings),
        regroupings,
        recorded=dict(zip(named["path"], named["object"], strict=True)),
        pattern=settings.metadata.pattern,
    )
    store_groups(out_folder, holdings, groups)

    measures, stated = Measures(out_folder, holdings), Scales(settings.scale, unshared_scales(facts))
    scales, doubtful = find_scales(holdings, groups, measures, stated=stated, facts=facts, rulers=rulers)
    measures.store()
    _write_scales(out_folder, holdings, scales)
    share_with_new_copies(out_folder, holdings, groups.best_copy)
    if not doubtful:
        return []
    return [
        f"The scale in {len(doubtful):,} of the records is not used, since it could be that of several "
        f"different pictures, such as {min(doubtful)}. Give each file its own row, or measure a ruler"
    ]


def _update_index(out_folder: OutFolder, holdings: Holdings, *, verify: bool) -> None:
    def features_of(keys: np.ndarray) -> Iterator[np.ndarray]:
        pictures = holdings.pictures_with(keys).tolist()
        rows = dict(holdings.read(pictures, ["features"]))
        return (unpacked(rows[picture]["features"]) for picture in pictures)

    FeatureIndex(out_folder).update(holdings.picture_keys, features_of, verify=verify)


def _placed(arrangements: list[Arrangement], holdings: Holdings) -> tuple[list[Regrouping], dict[int, float]]:
    """The curators' regroupings and rulers, for those of their images that are still held."""
    identities = list({image for arrangement in arrangements for image in arrangement.images})
    found = (
        pc.index_in(
            pa.array([getattr(image, name) for image in identities], pa.string()), holdings.table[name]
        )
        for name in ("image_hash", "sha256")
    )
    places: dict[Identity, int | None] = dict(zip(identities, pc.coalesce(*found).to_pylist(), strict=True))
    regroupings, rulers = [], dict[int, float | None]()
    for arrangement in arrangements:
        images = [place for image in arrangement.images if (place := places[image]) is not None]
        if arrangement.action == "ruler":
            rulers |= dict.fromkeys(images, arrangement.ppi)
        elif images and arrangement.kind:
            regroupings.append(Regrouping(arrangement.kind, arrangement.action, images))
    return regroupings, {place: ppi for place, ppi in rulers.items() if ppi}


def _write_scales(out_folder: OutFolder, holdings: Holdings, scales: dict[int, Scale]) -> None:
    """Rewrite the rows whose scale has changed. It is kept in the parts, where every reader finds it."""
    stored = zip(*holdings.table.select(["scale_ppi", "scale_source"]).to_pydict().values(), strict=True)
    changed = [place for place, scale in enumerate(stored) if scale != scales.get(place, (None, None))]
    wanted = {holdings.paths[place]: scales.get(place) for place in changed}
    writer = Writer(out_folder, finish=lambda row: with_scale(row, wanted[row["path"]]))
    writer.amend(holdings.ledger.slots(np.array(changed, int)), {})

"""A night regroups only what has changed, and ends as one that regroups everything would."""

import shutil

import numpy as np
import pytest

from archive_lattice.catalogue.folder import OutFolder
from archive_lattice.catalogue.parts import as_table, write_catalogue
from archive_lattice.pipeline import relations
from archive_lattice.pipeline.relating import relate
from archive_lattice.query.similar import Neighbours
from archive_lattice.relations import clusters, register
from archive_lattice.relations.families import FamilyIds
from tests.collection import COLOURWAY, DETAIL, FRONT, OTHER, SETTINGS, WEB

RESULTS = "(duplicate_of, object, view_order, family, scale_ppi, scale_source)::VARCHAR"


@pytest.fixture
def regrouped(changeable, monkeypatch):
    """Relates, and returns the paths in each batch."""
    batches, find_groups = [], relations.find_groups

    def watched(holdings, *arguments, **options):
        batches.append(set(holdings.paths))
        return find_groups(holdings, *arguments, **options)

    def run(**options):
        batches.clear()
        relate(OutFolder(changeable.out), SETTINGS, **options)
        return batches

    monkeypatch.setattr(relations, "find_groups", watched)
    return run


def test_only_the_cluster_that_changed_is_grouped_again(changeable, regrouped, monkeypatch):
    changeable.change(OTHER, confidence=0.5)
    assert regrouped() == []
    changeable.change(OTHER, path="T.131-1973_other.png")
    assert regrouped() == [{FRONT, DETAIL, WEB, COLOURWAY, "T.131-1973_other.png"}]
    assert changeable.column("object")["T.131-1973_other.png"] == "T.131-1973"
    results = changeable.column(RESULTS)
    monkeypatch.setattr(clusters, "BATCH", 1)
    assert len(regrouped(verify=True)) == 3 and changeable.column(RESULTS) == results


def test_a_scale_that_a_row_has_lost_is_given_again(changeable, regrouped):
    changeable.change(WEB, scale_ppi=None, scale_source=None)
    assert len(regrouped()) == 1 and changeable.stored(WEB)["scale_ppi"] == 127


def test_the_rest_of_a_cluster_is_grouped_again_when_an_image_goes(changeable, regrouped):
    rows = [changeable.stored(path) for path in changeable.column("kind") if path != FRONT]
    write_catalogue(OutFolder(changeable.out), as_table(rows))
    assert regrouped() == [{DETAIL, WEB, COLOURWAY}] and changeable.column("duplicate_of")[WEB] is None


def test_a_search_opens_only_the_parts_that_the_register_lacks(changeable, monkeypatch):
    opened, read_rows, out_folder = [], register.read_rows, OutFolder(changeable.out)
    monkeypatch.setattr(register, "read_rows", lambda *part: opened.append(part) or read_rows(*part))
    assert Neighbours(out_folder).holds(OTHER) and not opened
    changeable.change(OTHER, path="moved.png")
    assert Neighbours(out_folder).holds("moved.png") and len(opened) == 1
    shutil.rmtree(out_folder.relations)
    assert not Neighbours(out_folder).holds(OTHER)


def test_the_larger_part_keeps_an_id_and_no_new_id_is_one_in_use():
    labels, contents = np.array([0, 1, 1, 2]), np.array([9, 8, 8, 9])
    ids = FamilyIds(np.array([5])).assign(labels, np.array([5, 5, 5, -1]), contents)
    assert ids[1] == ids[2] == 5 and len(set(ids)) == 3
    assert not set(FamilyIds(ids).assign(labels, np.full(4, -1), contents)) & set(ids)

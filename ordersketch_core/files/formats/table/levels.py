"""Tables with a column for each level, whether each row spells out its path or is only indented."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.strings import Texts, among, flags, hashes, joined, mixed, repeated, texts
from ordersketch_core.files.table.cells import filled


class Hierarchy(NamedTuple):
    ids: Texts  # for each row, the id of its deepest cell
    labels: Texts  # for each row, the text of its deepest cell
    concepts: pa.Table  # the id and label of every cell
    links: pa.Table
    namesakes: list[str]  # the names that stand for several concepts


def hierarchy(levels: list[Texts], ids: Texts, *, are_names: bool = True) -> Hierarchy:
    """Concepts and links from a column for each level, broadest first. `ids` has each row's id, or "".

    A cell's *path* is the cells from the top level down to it. A cell takes the id of the row that ends in
    the same path; if there is no such id, its text is its id.

    A name such as "Other", with different concepts beneath it in different places, is a concept for each place.
    """
    rows = np.arange(len(ids))
    present = np.array([filled(level) for level in levels])
    first = present.argmax(axis=0)

    # The cells to the left of a row's first are those of the rows above.
    sources = [np.maximum.accumulate(np.where(first <= depth, rows, 0)) for depth in range(len(levels))]
    cells = [level.take(source) for level, source in zip(levels, sources, strict=True)]
    paths, adds_level, labels = _paths(cells)
    id_paths, id_of_path = _ids_of_paths(paths[-1], ids)
    deepest = np.max([np.where(is_new, depth, 0) for depth, is_new in enumerate(adds_level)], axis=0)
    groups = [is_new & (depth < deepest) for depth, is_new in enumerate(adds_level)]
    namesakes = _namesakes(cells, paths, groups, labels) if are_names else texts([])

    concepts, links = [], []
    above = repeated("", len(ids))  # for each row, the id at the last level that it filled
    for depth, (cell, source, path, is_new) in enumerate(zip(cells, sources, paths, adds_level, strict=True)):
        text_ids = pc.if_else(among(cell, namesakes) & filled(above), joined(above, " > ", cell), cell)
        here = pc.coalesce(id_of_path.take(pc.index_in(path, id_paths)), text_ids)
        here = pc.if_else((deepest[source] == depth) & filled(ids)[source], ids.take(source), here)
        stated = _first_of_each(path + hashes(here) + mixed(hashes(above)), is_new)
        concepts.append(pa.table({"id": here, "label": cell}).take(stated))
        links.append(pa.table({"child": here, "parent": above}).take(stated[filled(above)[stated]]))
        above = pc.if_else(is_new, here, above)
    return Hierarchy(above, labels, pa.concat_tables(concepts), pa.concat_tables(links), namesakes.to_pylist())


def _paths(cells: list[Texts]) -> tuple[list[Array], list[Array], Texts]:
    """For each level, a hash of each row's path and a mask of the rows that it deepens; and each row's deepest cell."""
    paths, adds_level = [], []
    path = np.zeros(len(cells[0]), np.uint64)
    labels = repeated("", len(path))
    for cell in cells:
        is_new = filled(cell) & flags(pc.not_equal(cell, labels))  # short paths may repeat their last cell
        path = np.where(is_new, mixed(path + hashes(cell)), path)
        labels = pc.if_else(is_new, cell, labels)
        paths.append(path)
        adds_level.append(is_new)
    return paths, adds_level, labels


def _namesakes(cells: list[Texts], paths: list[Array], groups: list[Array], labels: Texts) -> Texts:
    """The names that occur at several paths, none of which has all the members that are listed under that name.

    For each level, `groups` masks the rows that go deeper. A member is such a row's label.
    """
    members = pa.concat_tables(
        pa.table({"name": cell, "place": path, "member": labels}).filter(is_group)
        for cell, path, is_group in zip(cells, paths, groups, strict=True)
    )
    places = members.group_by("place", use_threads=False).aggregate([("name", "first")])["name_first"]
    repeats = pc.value_counts(places)
    members = members.filter(among(members["name"], repeats.field(0).filter(pc.greater(repeats.field(1), 1))))
    by_place = members.group_by(["name", "place"]).aggregate([("member", "count_distinct")])
    most = by_place.group_by("name").aggregate([("member_count_distinct", "max")])
    counts = most.join(members.group_by("name").aggregate([("member", "count_distinct")]), "name")
    differing = counts.filter(pc.field("member_count_distinct_max") < pc.field("member_count_distinct"))
    return texts(differing.sort_by("name")["name"])


def shared_groups(links: pa.Table, stated_ids: Texts) -> list[str]:
    """The concepts with several parents and some children that are known by name alone, such as "Other"."""
    counts = links.group_by("child", use_threads=False).aggregate([("parent", "count_distinct")])
    shared = texts(counts.filter(pc.field("parent_count_distinct") > 1)["child"])
    is_group = among(shared, links["parent"]) & ~among(shared, stated_ids)
    return shared.filter(is_group).to_pylist()


def _ids_of_paths(paths: Array, ids: Texts) -> tuple[pa.Array, Texts]:
    """The paths that have exactly one id, and those ids."""
    table = pa.table({"path": paths, "id": ids}).filter(filled(ids))
    grouped = table.group_by("path", use_threads=False).aggregate([("id", "min"), ("id", "max")])
    grouped = grouped.filter(pc.equal(grouped["id_min"], grouped["id_max"]))
    return grouped["path"].combine_chunks(), texts(grouped["id_min"])


def _first_of_each(keys: Array, wanted: Array) -> Array:
    rows = np.flatnonzero(wanted)
    return np.sort(rows[np.unique(keys[rows], return_index=True)[1]])

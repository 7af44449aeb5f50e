"""What the matches around two concepts say of them. An *anchor* is a match that names or codes alone make plain."""

from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.ragged import Ragged, pair_keys
from ordersketch_core.base.strings import flags
from ordersketch_core.hierarchy.walks import walk
from ordersketch_core.language.lexicon import entries
from ordersketch_core.matching.term_keys import TermKeys

# These are set by judgement.
_MOST_NEIGHBOURS = 30  # of one concept, in each direction
_FEWEST_EXPECTED = 3  # anchors, for their absence to say something
_RARE = 0.2  # the share of the expected anchors that counts as absence
_MOST_KINDS = 4  # of one concept; with more, it has no one kind

Ends = tuple[Array, Array]  # subjects and objects


class Support(NamedTuple):
    """For each pair."""

    parent: Array  # whether a parent of each are matched
    ancestor: Array  # or concepts up to two links above
    child: Array
    placed_apart: Array  # both have matched ancestors, but not with each other


def support(ours: TermKeys, theirs: TermKeys, pairs: Ends, anchors: Ends) -> Support:
    partner = np.full(len(ours.ontology), -1)
    partner[anchors[0]] = anchors[1]
    is_taken = np.bincount(anchors[1], minlength=len(theirs.ontology)) > 0
    subjects, objects = pairs
    here, there = _within_two_links(ours.parents, subjects), _within_two_links(theirs.parents, objects)
    ancestor = _any_matched(here, there, partner)
    return Support(
        _any_matched(ours.parents.take(subjects), theirs.parents.take(objects), partner),
        ancestor,
        _any_matched(_few(ours.children, subjects), _few(theirs.children, objects), partner),
        ~ancestor & (here.totals(partner[here.items] >= 0) > 0) & (there.totals(is_taken[there.items]) > 0),
    )


def differ_in_kind(ours: TermKeys, theirs: TermKeys, pairs: Ends, anchors: Ends) -> Array:
    """Whether each pair joins two main branches, such as modifiers and diseases, that other matches do not join.

    That is so if one branch has hardly any anchor, or if the anchors of both lead elsewhere.
    """
    count = len(anchors[0])
    if count < _FEWEST_EXPECTED:
        return np.zeros(len(pairs[0]), bool)
    is_anchor = np.isin(pair_keys(*pairs), pair_keys(*anchors))
    left, right = (_Branches(side, *ends) for side, *ends in zip((ours, theirs), pairs, anchors, strict=True))
    links, link_counts = np.unique(_each_with_each(left.of_anchors, right.of_anchors)[1], return_counts=True)
    pair, keys = _each_with_each(left.of_pairs, right.of_pairs)
    found = np.append(link_counts, 0)[pc.index_in(pa.array(keys), pa.array(links)).fill_null(-1).to_numpy()]
    own = is_anchor[pair]
    here, there = left.anchor_counts[keys >> 32] - own, right.anchor_counts[keys & 0xFFFFFFFF] - own
    is_apart = _are_absent(found - own, here * there / count)
    is_apart |= _are_absent(here, left.expected[keys >> 32]) | _are_absent(there, right.expected[keys & 0xFFFFFFFF])
    return (np.bincount(pair, ~is_apart, len(is_anchor)) == 0) & (np.bincount(pair, minlength=len(is_anchor)) > 0)


def differ_in_role(ours: TermKeys, theirs: TermKeys, pairs: Ends) -> Array:
    """Whether just one of each pair lies under a heading such as "Vaccines", and the other does not say so itself."""
    differ = np.zeros(len(pairs[0]), bool)
    for role in entries("words")["roles"]:
        here, there = (_beneath(side, f"^(?:{role})$") for side in (ours, theirs))
        if len(here) or len(there):
            names_it = (_beneath(side, rf"\b(?:{role})\b") for side in (ours, theirs))
            has_role = [np.isin(rows, named) for rows, named in zip(pairs, names_it, strict=True)]
            differ |= np.isin(pairs[0], here) & ~has_role[1] | np.isin(pairs[1], there) & ~has_role[0]
    return differ


def _beneath(side: TermKeys, pattern: str) -> Array:
    """The concepts whose labels match, and all beneath them."""
    heads = flags(pc.match_substring_regex(side.terms.normalised[: len(side.ontology)], pattern))
    return walk(side.children, np.flatnonzero(heads)).reached.items


class _Branches:
    """One ontology's main branches: its tops, or what lies just under a top that has nearly everything beneath it."""

    def __init__(self, side: TermKeys, paired: Array, anchored: Array) -> None:
        size = len(side.ontology)
        heads = np.flatnonzero((side.parents.sizes == 0) & (side.children.sizes > 0))
        members = walk(side.children, heads).reached
        while len(heads) and members.sizes.max() > 0.9 * size and len(heads) < size:
            trunk = heads[members.sizes.argmax()]
            below = side.children[trunk]
            below = below[~np.isin(below, walk(side.parents, np.array([trunk])).reached.items)]  # in case of a loop
            heads = np.union1d(np.setdiff1d(heads, trunk), below[side.children.sizes_of(below) > 0])
            members = walk(side.children, heads).reached
        of_concepts = Ragged.grouped(members.items, members.owners, size)
        self.of_pairs, self.of_anchors = (_few(of_concepts, rows, _MOST_KINDS) for rows in (paired, anchored))
        self.anchor_counts = np.bincount(self.of_anchors.items, minlength=len(heads))
        self.expected = members.sizes * len(anchored) / size


def _are_absent(found: Array, expected: Array) -> Array:
    return (expected >= _FEWEST_EXPECTED) & (found <= _RARE * expected)


def _each_with_each(left: Ragged, right: Ragged) -> tuple[Array, Array]:
    """Row by row, every left item with every right one: the rows, and the pairs as keys."""
    others = right.take(left.owners)
    return left.owners[others.owners], pair_keys(left.items[others.owners], others.items)


def _few(links: Ragged, rows: Array, most: int = _MOST_NEIGHBOURS) -> Ragged:
    """The rows' links, but none of a concept with so many that a match among them says little."""
    sizes = links.sizes_of(rows)
    return Ragged.sized(np.where(sizes <= most, sizes, 0), links.take(rows[sizes <= most]).items)


def _within_two_links(links: Ragged, rows: Array) -> Ragged:
    one = _few(links, rows)
    two = _few(links, one.items)
    owners = np.concatenate([one.owners, one.owners[two.owners]])
    return Ragged.grouped(owners, np.concatenate([one.items, two.items]), len(rows))


def _any_matched(here: Ragged, there: Ragged, partner: Array) -> Array:
    """For each row, whether a concept `here` has its partner `there`."""
    keys = pair_keys(here.owners, partner[here.items]), pair_keys(there.owners, there.items)
    return here.totals(flags(pc.is_in(pa.array(keys[0]), pa.array(keys[1])))) > 0

"""Which links to remove so that a loop ends.

Links are kept from the least suspect on, and those that would close a loop are cut. Each cut is then
reviewed with the others made: of the links that could go in its place, the most suspect one goes.
"""

from dataclasses import dataclass
from math import inf

import numpy as np

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.phrasing import counted
from ordersketch_core.hierarchy.graph import Hierarchy
from ordersketch_core.repair.cut_evidence import Tangle, edit_number, suspicion
from ordersketch_core.repair.cut_outcomes import Outcome, outcomes
from ordersketch_core.repair.feedback_links import Link, closing_links

# Set by judgement.
_ROUNDS = 3  # of review; the last only scores the cuts, and exchanges none
_MOST_REVIEWS = 500  # a loop that needs more cuts is no hierarchy with a few mistakes
_CLOSE_CALL = 1.0  # in log odds

Review = dict[Link, tuple[float, Outcome]]  # a cut and its rivals, with how suspect each is


@dataclass(frozen=True)
class Cut:
    """A link that is probably wrong, by the ids of its ends."""

    child: str
    parent: str
    reasons: list[str]


def suggest_cuts(hierarchy: Hierarchy, rows: Array) -> list[Cut]:
    """Links whose removal ends the loop of `rows`, most certain first. None of them is needless."""
    tangle = Tangle(hierarchy, rows)
    ids = tangle.ids
    cuts = [
        Cut(ids[member], ids[member], [f"“{tangle.labels[member]}” cannot be a kind of itself."])
        for member in tangle.self_linked
    ]
    if tangle.links:
        for (child, parent), review in _choose(tangle):
            cuts.append(Cut(ids[child], ids[parent], _reasons(tangle, (child, parent), review)))
    return cuts


def _choose(tangle: Tangle) -> list[tuple[Link, Review]]:
    """The cuts, each with its review, the clearest first."""
    clues, priors = tangle.clues(), tangle.prior_suspicion()

    def review(cut: Link) -> Review:
        if not (rivals := outcomes(tangle.parents, *cut)):
            return {}
        numbers = [tangle.links[link] for link in rivals]
        scores = suspicion("review", np.hstack([clues[numbers], [*rivals.values()]])) + priors[numbers]
        return dict(zip(rivals, zip(scores.round(6).tolist(), rivals.values(), strict=True), strict=True))

    order, cuts = _first_cuts(tangle, suspicion("first_sight", clues) + priors)
    if len(cuts) > _MOST_REVIEWS:
        return [(cut, {}) for cut in cuts]
    for rounds_left in reversed(range(_ROUNDS)):
        for child, parent in cuts:
            tangle.parents[child].remove(parent)
        reviews = {}
        for cut in cuts:
            rivals = review(cut)
            best = max(rivals, key=lambda link: rivals[link][0]) if rivals and rounds_left else cut
            tangle.parents[cut[0]].add(cut[1])
            tangle.parents[best[0]].remove(best[1])
            reviews[best] = rivals
        if list(reviews) == cuts:
            break
        for child, parent in reviews:
            tangle.parents[child].add(parent)
        # An exchange can make another cut needless, so try to keep each again, after all other links.
        cuts = closing_links(sorted(order, key=reviews.__contains__), len(tangle.ids))[::-1]
    return sorted(reviews.items(), key=lambda item: -_lead(*item)[0])


def _first_cuts(tangle: Tangle, suspicions: Array) -> tuple[list[Link], list[Link]]:
    """All links from the least suspect on; and those that close a loop in that order, the most suspect first."""
    links = list(tangle.links)

    def ranked(scores: Array) -> list[Link]:
        return [links[link] for link in np.argsort(scores.round(6), kind="stable").tolist()]

    order = ranked(suspicions)
    cuts = closing_links(order, len(tangle.ids))
    if len(links) > 2 * len(tangle.ids):
        # The clues suit sparse links. Where, say, all hypernyms are listed, plain counts can do far better.
        breadth = np.bincount(tangle.parent) - np.bincount(tangle.child)
        by_counts = ranked(breadth[tangle.child] - breadth[tangle.parent])
        if 2 * len(fewer := closing_links(by_counts, len(tangle.ids))) < len(cuts):
            order, cuts = by_counts, fewer
    return order, cuts[::-1]


def _lead(cut: Link, review: Review) -> tuple[float, Link]:
    """How much more suspect a cut is than its nearest rival, and that rival.

    The lead is infinite without a rival, and minus infinity without a review.
    """
    leads = [(review[cut][0] - score, link) for link, (score, _) in review.items() if link != cut]
    return min(leads, default=(inf if review else -inf, cut))


def _reasons(tangle: Tangle, cut: Link, review: Review) -> list[str]:
    lower, upper = cut
    child, parent = f"“{tangle.labels[lower]}”", f"“{tangle.labels[upper]}”"
    if (upper, lower) in tangle.links:
        reasons = [f"{parent} is also listed as a kind of {child}, so the link goes both ways."]
    else:
        reasons = [f"Other links already make {parent} a kind of {child}."]
    origin = tangle.origins[tangle.links[cut]]
    if number := edit_number(origin):
        reasons.append(f"This link was added here, in edit {number}.")
    elif origin:
        reasons.append(f"This link came with the merged ontology “{origin}”.")
    child_words = set(tangle.terms[lower].split())
    if child_words and child_words < set(tangle.terms[upper].split()):
        reasons.append(f"The name {parent} reads as a narrower form of {child}.")
    elif tangle.terms[lower] and f" {tangle.terms[lower]} " in f" {tangle.definitions[upper]} ":
        reasons.append(f"{parent} is itself defined in terms of {child}.")
    more, fewer = int(tangle.children[lower]), int(tangle.children[upper])
    if more > 2 * fewer + 1:
        reasons.append(
            f"{child} looks broader: outside the loop it has {counted(more, 'narrower concept')} directly "
            f"beneath it, and {parent} has {fewer or 'none'}."
        )
    if not review:
        return reasons
    outcome = review[cut][1]
    rivals = [other for link, (_, other) in review.items() if link != cut]
    if not rivals:
        reasons.append("No other single link could be cut in its place.")
    if outcome.orphaned:
        reasons.append(f"Without this link, {child} becomes a top-level concept.")
    elif rivals and all(rival.orphaned for rival in rivals):
        reasons.append("Cutting another link instead would leave a concept with no broader concept.")
    elif outcome.loses_nothing:
        reasons.append(f"Without this link, {child} keeps all its broader concepts outside the loop.")
    lead, rival = _lead(cut, review)
    if lead < _CLOSE_CALL:
        lower_label, upper_label = (tangle.labels[end] for end in rival)
        reasons.append(f"It is a close call: “{lower_label}” under “{upper_label}” may be the wrong link instead.")
    return reasons

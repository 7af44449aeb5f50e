"""Collapse loops and number what remains parents first, in one pass.

A *group* is a strongly connected component: a whole loop, or a concept that is in none. This is
Tarjan's algorithm without recursion. SciPy finds the same components, but promises no order among them.
"""

import numpy as np

from ordersketch_core.base.arrays import Array
from ordersketch_core.base.kernels import kernel
from ordersketch_core.base.ragged import Ragged


def number_groups(parents: Ragged) -> tuple[Array, Ragged, Ragged, Array]:
    """Each concept's group; then each group's members, its parent groups, and whether it is a loop."""
    count = len(parents)
    group, members = np.full(count, -1, np.int32), np.empty(count, np.int32)
    member_starts, parent_starts = np.zeros(count + 1, np.int64), np.zeros(count + 1, np.int64)
    parent_groups, is_loop = np.empty(len(parents.items), np.int32), np.zeros(count, np.bool_)
    groups = _tarjan(
        parents.starts, parents.items, group, member_starts, members, parent_starts, parent_groups, is_loop
    )
    return (
        group,
        Ragged(member_starts[: groups + 1], members),
        Ragged(parent_starts[: groups + 1], parent_groups[: parent_starts[groups]]),
        is_loop[:groups],
    )


@kernel
def _tarjan(
    starts: Array,
    parents: Array,
    group: Array,
    member_starts: Array,
    members: Array,
    parent_starts: Array,
    parent_groups: Array,
    is_loop: Array,
) -> int:
    """Fill in the arrays from `group` on, and return the number of groups."""
    count = len(group)
    stack = np.empty(count + 1, np.int32)  # visited concepts that have no group yet, from place 1 to `top`
    low = np.zeros(count, np.int32)  # the lowest place on the stack that a concept reaches; 0 if unseen
    path = np.empty(count, np.int32)  # the depth-first path, in place of recursion
    next_link = np.empty(count, np.int64)  # for each concept on the path
    top = groups = placed = linked = 0
    for root in range(count):
        if low[root]:
            continue
        depth, top = 0, 1
        path[depth], next_link[depth] = root, starts[root]
        stack[top], low[root] = root, top
        while depth >= 0:
            concept = path[depth]
            if next_link[depth] < starts[concept + 1]:
                parent = parents[next_link[depth]]
                if group[parent] >= 0:
                    next_link[depth] += 1
                elif low[parent]:
                    low[concept] = min(low[concept], low[parent])
                    next_link[depth] += 1
                else:  # climb, and look at this link again on the way back
                    depth += 1
                    top += 1
                    path[depth], next_link[depth] = parent, starts[parent]
                    stack[top], low[parent] = parent, top
                continue
            depth -= 1
            first = int(low[concept])
            if stack[first] != concept:  # it belongs to the group of a concept earlier on the path
                continue
            for place in range(first, top + 1):
                group[stack[place]], members[placed] = groups, stack[place]
                placed += 1
            for place in range(first, top + 1):
                for link in range(starts[stack[place]], starts[stack[place] + 1]):
                    if group[parents[link]] == groups:
                        is_loop[groups] = True
                    else:
                        parent_groups[linked] = group[parents[link]]
                        linked += 1
            top = first - 1
            groups += 1
            member_starts[groups], parent_starts[groups] = placed, linked
    return groups

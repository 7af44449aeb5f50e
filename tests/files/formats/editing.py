"""Edit an ontology as a workspace does, without one."""

from dataclasses import replace

from ordersketch_core.ontology import logic
from ordersketch_core.ontology.assembly import assemble
from ordersketch_core.ontology.differences import FIELDS
from ordersketch_core.ontology.kinds import ALIAS, ANY_OF, IS_A, LOGICAL, RELATION, REPLACED_BY


def tables(ontology):
    by_id = (ontology.by_id(table).to_pylist() for table in (ontology.link_table, ontology.fact_table))
    return ontology.concept_table.to_pylist(), *by_id


def from_rows(concepts, links, facts):
    """An intersection is dropped unless all its conditions are among the links and relations."""
    stated = {(link["child"], IS_A, link["parent"]) for link in links}
    stated |= {(fact["concept"], fact["kind"].removeprefix(RELATION), fact["value"]) for fact in facts}
    ids = {concept["id"] for concept in concepts}
    aliases = {fact["value"] for fact in facts if fact["kind"] == ALIAS} - ids

    def holds(fact):
        return all((fact["concept"], *it) in stated and it.id not in aliases for it in logic.conditions(fact["value"]))

    facts = [fact for fact in facts if fact["kind"] not in logic.INTERSECTIONS or holds(fact)]
    parts = {("id", *FIELDS): concepts, ("child", "parent"): links, ("concept", "kind", "value"): facts}
    return assemble(*({name: [row[name] for row in rows] for name in names} for names, rows in parts.items()))


def edited(ontology, change):
    """The ontology after `change` has altered its lists of concepts, links and facts."""
    rows = tables(ontology)
    change(*rows)
    return replace(from_rows(*rows), source=ontology.source)


def with_concept(ontology, id, label):
    concept = {"id": id, "label": label, "definition": "", "placeholder": False, "retired": False}
    return edited(ontology, lambda concepts, *_: concepts.append(concept))


def retired(ontology, id, successor=None, merge=False):
    new_ids = {id: successor} if successor else {}

    def link_after(child, parent):
        ends = successor if merge and child == id else child, new_ids.get(parent, parent)
        return None if id in ends or (ends[0] == ends[1] and child != parent) else ends

    def fact_after(concept, kind, value):
        if concept == id and kind.startswith(logic.AXIOMS):
            forms = (ANY_OF,) if kind == ANY_OF else logic.INTERSECTIONS
            if not merge or (kind.startswith(LOGICAL) and ontology.concept(successor).facts.keys() & forms):
                return None
        elif id not in logic.mentioned(kind, value) or not (successor or kind.startswith(logic.AXIOMS)):
            return concept, kind, value
        concept, new = successor if concept == id else concept, logic.redirected(kind, value, new_ids)
        is_collapsed = kind.startswith(LOGICAL) and "\n" in value and "\n" not in new
        return None if is_collapsed or {id, concept} & set(logic.mentioned(kind, new)) else (concept, kind, new)

    def change(concepts, links, facts):
        next(concept for concept in concepts if concept["id"] == id)["retired"] = True
        new_links = filter(None, [link_after(link["child"], link["parent"]) for link in links])
        new_facts = [fact_after(fact["concept"], fact["kind"], fact["value"]) for fact in facts]
        new_facts += [successor and (id, REPLACED_BY, successor), merge and (successor, ALIAS, id)]
        links[:] = [{"child": child, "parent": parent} for child, parent in new_links]
        facts[:] = [
            {"concept": concept, "kind": kind, "value": value} for concept, kind, value in filter(None, new_facts)
        ]

    return edited(ontology, change)


def without_link(ontology, child, parent):
    return edited(ontology, lambda _, links, __: links.remove({"child": child, "parent": parent, "origin": ""}))

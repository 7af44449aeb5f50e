"""A workspace's models: one for each relation, kept until the ontology or the settings change."""

from typing import Any

from ordersketch_core.base.errors import EditError
from ordersketch_core.model import Model, build
from ordersketch_core.workspace.journal import Journal


class Models:
    def __init__(self, journal: Journal) -> None:
        self.builds = 0
        self._journal = journal
        self._by_relation: dict[str, Model] = {}

    def settings(self, relation: str) -> dict[str, Any]:
        with self._journal.current():
            saved = self._journal.settings
            widths = self._journal.unsaved_widths | saved["order_bits"]
            return {"dim": saved["dim"], "seed": saved["seed"], "order_bits": widths.get(relation)}

    def current(self, relation: str) -> Model:
        with self._journal.lock:
            ontology, settings = self._journal.ontology(), self.settings(relation)
            # Stale models go first, so that two large ones are never held at once.
            self._by_relation = {name: model for name, model in self._by_relation.items() if model.ontology is ontology}
            if relation in self._by_relation and settings.items() <= vars(self._by_relation[relation]).items():
                return self._by_relation[relation]
            self._by_relation.pop(relation, None)
            return self._keep(Model(ontology, relation=relation, **settings))

    def rebuild(self, relation: str, settings: dict[str, Any]) -> Model:
        journal = self._journal
        with journal.lock:
            if journal.is_planning:
                raise EditError("A rebuild changes no concept, so it cannot be planned.")
            self._by_relation.pop(relation, None)
            model = build(journal.ontology(), relation=relation, **self.settings(relation) | settings)
            with journal.current(writing=True) as (_, store):
                widths = journal.settings["order_bits"] | {model.relation: model.order_bits}
                store.save_settings({"dim": model.dim, "seed": model.seed, "order_bits": widths})
            return self._keep(model)

    def _keep(self, model: Model) -> Model:
        self._by_relation[model.relation] = model
        self._journal.unsaved_widths[model.relation] = model.order_bits
        self.builds += 1
        return model

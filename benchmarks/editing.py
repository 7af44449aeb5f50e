"""An edit beside a build, and reopening beside reading the source, at 500,000 concepts."""

import tempfile
from pathlib import Path

import ordersketch_core as osk
from benchmarks import measure
from benchmarks.synthetic import synthetic


def main() -> None:
    measure.heading("Editing 500,000 concepts", ["Job", "Seconds", "Yardstick", "Its seconds", "Ratio"])
    with tempfile.TemporaryDirectory() as folder:
        source = Path(folder) / "source.obo"
        osk.write(synthetic(seed=1), source)
        workspace = osk.Workspace.create(Path(folder) / "workspace", source)
        ids = iter(workspace.ontology.concepts["id"])
        edits = {
            "add a concept": lambda: workspace.add_concept(None, "New", [next(ids)]),
            "add a link": lambda: workspace.add_link(workspace.add_concept(None, "New"), next(ids)),
            "rename": lambda: workspace.rename(next(ids), "Renamed"),
            "add a synonym": lambda: workspace.add_synonym(next(ids), "Other name"),
            "retire": lambda: workspace.retire(next(ids)),
            "undo": workspace.undo,
        }

        def compare(job: str, work: object, yardstick: str, other: object) -> None:
            ours, theirs = measure.best(work), measure.best(other)
            measure.row(job, ours, yardstick, theirs, ours / theirs)

        def build() -> None:
            osk.build(workspace.source)

        for name, edit in edits.items():
            compare(
                f"{name}, then answer",
                lambda edit=edit: (edit(), workspace.model.hypernyms(next(ids))),
                "one build",
                build,
            )
        compare(
            "add a concept, then all vectors and codes",
            lambda: (edits["add a concept"](), workspace.model.embedded()),
            "one build",
            build,
        )
        usual = list(edits.values())[:4]
        while len(workspace.log.entries) < 10_000:
            usual[len(workspace.log.entries) % 4]()
        compare(
            "edit 10,001, then answer",
            lambda: (usual[0](), workspace.model.hypernyms(next(ids))),
            "one build",
            build,
        )
        compare(
            "reopen with 10,000 edits",
            lambda: osk.Workspace.open(workspace.path).ontology,
            "one reading of its OBO",
            lambda: osk.read(source),
        )


if __name__ == "__main__":
    main()

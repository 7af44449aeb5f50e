"""The public API is documented and checks its arguments, and pages and commands use nothing behind a front door."""

import ast
import doctest
import inspect
import re
from importlib import import_module
from typing import get_args

import pandas as pd
import pytest

import ordersketch_core as osk
from ordersketch_core.base import errors
from tests.support import ROOT, SAMPLE, obo

CORE = ROOT / "ordersketch_core"
OUTER = [ROOT / "app.py", *sorted((ROOT / "pages").rglob("*.py")), *sorted((CORE / "cli").glob("*.py"))]
DOORS = {".".join(stub.parent.relative_to(ROOT).parts) for stub in CORE.rglob("__init__.pyi")}
# By rows and in Arrow's types, for the core's own use.
INNER = {
    "Ontology": "by_id describe edges facts find label_of row rows successors "
    "stated_children stated_facts stated_parents",
    "File": "open",
    "Notice": "to_json",
}


def public_functions():
    for name in osk.__all__:
        if not inspect.isclass(value := getattr(osk, name)):
            yield name, value
            continue
        for method in vars(value):
            is_public = not method.startswith("_") and method not in INNER.get(name, "").split()
            if is_public and inspect.isroutine(function := getattr(value, method)) and callable(function):
                yield f"{name}.{method}", function


PUBLIC = dict(public_functions())


def imports(path):
    """Each module that a file imports from, with a name that it takes; also under TYPE_CHECKING."""
    for node in ast.walk(ast.parse(path.read_text("utf-8"))):
        if isinstance(node, ast.Import):
            yield from ((alias.name, None) for alias in node.names)
        elif isinstance(node, ast.ImportFrom):
            yield from ((node.module, alias.name) for alias in node.names)


def test_pages_and_commands_come_through_the_front_doors():
    def is_allowed(module, name):
        if module.startswith("ordersketch_core.cli"):
            return True
        return module in DOORS and (name is None or name in import_module(module).__all__)

    taken = [(path.name, *found) for path in OUTER for found in imports(path) if "ordersketch_core" in found[0]]
    assert len(taken) > 100
    assert [(file, module, name) for file, module, name in taken if not is_allowed(module, name)] == []


def test_only_streamlits_public_names_are_imported():
    taken = {found for path in OUTER for found in imports(path) if found[0].startswith("streamlit")}
    assert {(module, name) for module, name in taken if module != "streamlit.typing"} == {("streamlit", None)}


@pytest.mark.parametrize("door", sorted(DOORS))
def test_a_door_leads_to_names_and_not_to_modules(door):
    package = import_module(door)
    assert [name for name in package.__all__ if inspect.ismodule(getattr(package, name))] == []


def test_every_error_and_every_type_of_argument_is_exported():
    def classes(annotation):
        return [annotation] if not get_args(annotation) else [c for a in get_args(annotation) for c in classes(a)]

    taken = [
        kind
        for function in PUBLIC.values()
        for parameter in inspect.signature(function).parameters.values()
        for kind in classes(parameter.annotation)
    ]
    ours = [kind for kind in [*taken, *vars(errors).values()] if inspect.isclass(kind)]
    names = {kind.__name__ for kind in ours if kind.__module__.startswith("ordersketch_core")}
    assert {"ReadError", "Index", "Ontology"} <= names <= set(osk.__all__)


def test_every_public_name_is_in_the_docs():
    words = set(re.findall(r"\w+", (ROOT / "docs" / "python.md").read_text("utf-8")))
    assert [name for name in [*osk.__all__, *PUBLIC] if name.rpartition(".")[2] not in words] == []


@pytest.mark.parametrize("name", PUBLIC)
def test_a_docstring_has_arguments_result_errors_and_an_example(name):
    signature, text = inspect.signature(PUBLIC[name]), inspect.getdoc(PUBLIC[name])
    parameters = [parameter for parameter in signature.parameters if parameter != "self"]
    described = re.findall(r"^    \**(\w+):", text.partition("Args:\n")[2].partition("\n\n")[0], re.MULTILINE)
    assert described == parameters
    assert ("Returns:" in text) == (signature.return_annotation is not None)
    assert "Raises:" in text or not parameters
    assert any(not example.options.get(doctest.SKIP) for example in doctest.DocTestParser().get_examples(text))


@pytest.mark.parametrize("name", [name for name in PUBLIC if len(inspect.signature(PUBLIC[name]).parameters) > 1])
def test_a_wrong_type_gets_our_own_error(name, tmp_path, monkeypatch):
    """The function's own example runs, with each argument in turn replaced by something that none takes."""
    owner, _, attribute = name.rpartition(".")
    owner, original = getattr(osk, owner) if owner else osk, PUBLIC[name]
    calls = []

    def record(*args, **kwargs):
        calls.append(inspect.signature(original).bind(*args, **kwargs))
        return original(*args, **kwargs)

    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(owner, attribute, record)
    namespace = {"osk": osk, "pd": pd, "np": import_module("numpy"), "Path": type(tmp_path)}
    for example in doctest.DocTestParser().get_examples(inspect.getdoc(original)):
        exec(example.source, namespace)
    calls[0].apply_defaults()
    for parameter in inspect.signature(original).parameters.values():
        if parameter.name != "self" and parameter.kind not in (parameter.VAR_POSITIONAL, parameter.VAR_KEYWORD):
            wrong = inspect.BoundArguments(calls[0].signature, calls[0].arguments | {parameter.name: 1j})
            with pytest.raises(osk.OrderSketchError):
                original(*wrong.args, **wrong.kwargs)


class TestTermsForIds:
    @pytest.fixture
    def ontology(self):
        return obo(
            a="name: Disease",
            b='name: Influenza; synonym: "Flu" EXACT []; synonym: "Cold" RELATED []; is_a: a',
            c="name: Twin; is_a: a",
            d="name: Twin; is_a: b",
            flu2="name: Old; is_obsolete: true",
            e="name: flu2",
        )

    def test_in_a_model(self, ontology):
        model = osk.build(ontology)
        assert model.is_a(["d", "FLU"], "influenza").tolist() == [True, True]
        assert (model.vectors("Flu") == model.vectors("b")).all()
        with pytest.raises(osk.AmbiguousTermError, match="c, d"):
            model.parents("Twin")
        for name in ("Cold", "flu2"):  # only related; and a retired id, though another concept has it as its label
            with pytest.raises(osk.UnknownConceptError):
                model.parents(name)

    def test_in_edits(self, ontology, tmp_path):
        workspace = osk.Workspace.create(tmp_path / "w", ontology)
        workspace.add_concept("f", "Bird flu", ["Flu", "b"])
        workspace.move("Bird flu", "Influenza", "Disease")
        workspace.retire("Flu", "bird flu")
        assert list(workspace.draft.parents("d")) == ["f"]
        with pytest.raises(osk.EditError, match="several"):
            workspace.rename("Twin", "Other")

    def test_in_mappings(self):
        first, second = osk.read(SAMPLE), osk.read(osk.sample("ward.csv"))
        mappings = osk.align(first, second)
        pair = tuple(osk.check_mappings(first, second, mappings).loc[0, ["subject_label", "object_label"]])
        assert osk.check_mappings(first, second, mappings, [pair]).empty
        by_terms = pd.DataFrame([pair], columns=["subject_id", "object_id"])
        assert len(osk.Merge(first, second, by_terms).merged) == len(first) + len(second) - 1

    def test_in_verdicts_and_sssom(self, tmp_path):
        workspace, second = osk.Workspace.create(tmp_path / "w", SAMPLE), osk.read(osk.sample("ward.csv"))
        columns = ["subject_id", "subject_label", "object_id", "object_label"]
        by_terms = pd.DataFrame([["Asthma"] * 4], columns=columns).assign(predicate_id="skos:exactMatch")
        workspace.decide_mappings(by_terms, "rejected")
        assert (
            workspace.preview_merge(second).mappings.query("verdict == 'rejected'")["subject_label"].item() == "Asthma"
        )
        osk.write_sssom(by_terms, workspace.ontology, second, tmp_path / "m.tsv")
        assert osk.read_sssom(tmp_path / "m.tsv", workspace.ontology, second)[0]["subject_id"].item() == "DEMO:0077"
        with pytest.raises(osk.UnknownConceptError):
            osk.write_sssom(by_terms.assign(object_id="Zebra"), workspace.ontology, second, tmp_path / "m.tsv")

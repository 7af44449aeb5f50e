"""Check, before a command runs, that no output file would overwrite another output or an input."""

import os
from argparse import Namespace
from pathlib import Path

import ordersketch_core as osk
from ordersketch_core import UsageError

_RESULTS = ("output", "target", "closure", "similarity_codes", "vectors")  # the arguments that name an output


def check(arguments: Namespace) -> None:
    results = [path for name in _RESULTS if (path := vars(arguments).get(name))]
    if len({os.path.realpath(path) for path in results}) < len(results):
        raise UsageError("Two results have the same name. Give each its own.")
    # With --replace-source, the check is left to `write`, which protects every input but the source.
    if not any(map(os.path.exists, results)) or vars(arguments).get("replace_source"):
        return
    from ordersketch_core.files import guard, is_database
    from ordersketch_core.ontology import Input

    given = [path for name, value in vars(arguments).items() if name not in _RESULTS for path in _paths_in(value)]
    releases = [
        release for path in given if is_database(path) for release in osk.Workspace.open(path).source.source.inputs
    ]
    for result in results:
        guard(result, [*map(Input, given), *releases])


def _paths_in(value: object) -> list[Path]:
    return [part for part in (value if isinstance(value, list) else [value]) if isinstance(part, Path)]

"""Before any command runs: none of its results may take the place of another, or of anything that it was given."""

import os
from argparse import Namespace
from pathlib import Path

import ordersketch_core as osk
from ordersketch_core.base.errors import UsageError

_RESULTS = ("output", "target", "closure", "similarity_codes", "vectors")  # the arguments that name one


def check(arguments: Namespace) -> None:
    results = [path for name in _RESULTS if (path := vars(arguments).get(name))]
    if len({os.path.realpath(path) for path in results}) < len(results):
        raise UsageError("Two results have the same name. Give each its own.")
    # That option belongs to `write`, which then guards all but the source itself.
    if not any(map(os.path.exists, results)) or vars(arguments).get("replace_source"):
        return
    from ordersketch_core.files.file import is_database
    from ordersketch_core.files.outputs import guard
    from ordersketch_core.ontology.source import Input

    values = (value for name, value in vars(arguments).items() if name not in _RESULTS)
    given = [it for value in values for it in (value if isinstance(value, list) else [value]) if isinstance(it, Path)]
    releases = [one for it in filter(is_database, given) for one in osk.Workspace.open(it).source.source.inputs]
    for result in results:
        guard(result, [*map(Input, given), *releases])

"""List loops and other findings. Exits with 1 on a loop that no one has accepted, and on what --fail-on names."""

from argparse import ArgumentParser, Namespace
from typing import Any

import ordersketch_core as osk
from ordersketch_core.base import counted, some
from ordersketch_core.cli import failing, sources, terminal

_MOST_LINES = 20


def describe(parser: ArgumentParser) -> None:
    sources.add_sources(parser)
    sources.add_json(parser)
    failing.add_option(parser, "a kind of finding, such as duplicate_label; any; or none, not even a loop")


def run(arguments: Namespace) -> int:
    from ordersketch_core.repair import CHECKS

    fatal = failing.kinds(arguments, ["loop", *CHECKS], always=["loop"])
    report = osk.review(sources.opened(arguments.source, arguments))
    if arguments.json:
        terminal.say_json(report)
    else:
        _say_plainly(report)
    found = ["loop" for loop in report["loops"] if not loop["accepted"]]
    return failing.exit_code([*found, *(finding["kind"] for finding in report["findings"])], fatal, arguments)


def _say_plainly(report: dict[str, Any]) -> None:
    terminal.say(counted(len(report["loops"]), "loop"))
    for loop in report["loops"]:
        terminal.say(f"  {some(loop['labels'])} ({some(loop['concepts'])})")
        for line in [f"Kept as it is: {loop['note']}"] if loop["accepted"] else loop["suggestions"]:
            terminal.say(f"    {line}")
    for kind in dict.fromkeys(finding["kind"] for finding in report["findings"]):
        found = [finding for finding in report["findings"] if finding["kind"] == kind]
        terminal.say(f"{kind.replace('_', ' ').capitalize()}: {len(found):,}")
        for finding in found[:_MOST_LINES]:
            terminal.say(f"  {finding['id']}: {finding['message']}")
        if len(found) > _MOST_LINES:
            terminal.say("  … --json lists them all.")

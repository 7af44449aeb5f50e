"""Start the app in a browser."""

import os
from argparse import ArgumentParser, Namespace
from pathlib import Path

import ordersketch_core as osk
from ordersketch_core.cli import sources
from ordersketch_core.errors import UsageError


def describe(parser: ArgumentParser) -> None:
    sources.add_sources(parser, nargs="?")
    parser.add_argument("--port", type=int, metavar="N", help="the port (the first free one from 8501)")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")


def run(arguments: Namespace) -> None:
    from streamlit.web import cli

    flags = ["--server.address=127.0.0.1", "--browser.gatherUsageStats=false"]
    if arguments.port is not None:
        if not 0 < arguments.port < 2**16:
            raise UsageError("A port is a number from 1 to 65535.")
        flags.append(f"--server.port={arguments.port}")
    if arguments.no_browser:
        flags.append("--server.headless=true")
    if arguments.source:
        os.environ["ORDERSKETCH_OPEN"] = str(_workspace_for(arguments).path)
    cli.main(["run", str(_script()), *flags], prog_name="ordersketch")


def _workspace_for(arguments: Namespace) -> "osk.Workspace":
    from ordersketch_core.workspace.library import Library

    source = sources.opened(arguments.source, arguments)
    return source if isinstance(source, osk.Workspace) else Library.of_user().workspace_for(source)


def _script() -> Path:
    package = Path(osk.__file__).parent
    installed = package / "app" / "app.py"
    return installed if installed.exists() else package.parent / "app.py"

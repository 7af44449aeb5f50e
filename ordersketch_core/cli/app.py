"""Start the app in a browser."""

import os
import runpy
import sys
from argparse import ArgumentParser, Namespace

import ordersketch_core as osk
from ordersketch_core import UsageError
from ordersketch_core.base import DEMO_UPLOAD_MEGABYTES
from ordersketch_core.cli import sources

_LOOPBACK = "127.0.0.1"


def describe(parser: ArgumentParser) -> None:
    sources.add_sources(parser, nargs="?")
    parser.add_argument("--port", type=int, metavar="N", help="the port (the first free one from 8501)")
    parser.add_argument("--no-browser", action="store_true", help="do not open a browser")
    parser.add_argument("--demo", action="store_true", help="give each visitor a private throwaway workspace")
    parser.add_argument("--host", default=_LOOPBACK, metavar="ADDRESS", help="with --demo, where to listen (127.0.0.1)")


def run(arguments: Namespace) -> None:
    from ordersketch_core.files import app_folder

    flags = [f"--server.address={arguments.host}", "--browser.gatherUsageStats=false"]
    if arguments.demo and arguments.source:
        raise UsageError("The demo opens none of this computer's files, so it takes no SOURCE.")
    if arguments.host != _LOOPBACK and not arguments.demo:
        raise UsageError("Only --demo may listen beyond this computer.")
    os.environ["ORDERSKETCH_DEMO"] = str(int(arguments.demo))
    if arguments.demo:
        flags.append(f"--server.maxUploadSize={DEMO_UPLOAD_MEGABYTES}")
    if arguments.port is not None:
        if not 0 < arguments.port < 2**16:
            raise UsageError("A port is a number from 1 to 65535.")
        flags.append(f"--server.port={arguments.port}")
    if arguments.no_browser:
        flags.append("--server.headless=true")
    if arguments.source:
        os.environ["ORDERSKETCH_OPEN"] = str(_workspace_for(arguments).path)
    sys.argv = ["streamlit", "run", str(app_folder() / "app.py"), *flags]
    runpy.run_module("streamlit", run_name="__main__")  # as `python -m streamlit`, but in this process


def _workspace_for(arguments: Namespace) -> "osk.Workspace":
    from ordersketch_core.workspace import Library

    source = sources.opened(arguments.source, arguments)
    return source if isinstance(source, osk.Workspace) else Library.of_user().workspace_for(source)

"""The app: its navigation, and the guards that keep it private to this computer."""

import subprocess
import sys
import threading
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path

import streamlit as st
from starlette.datastructures import Headers, MutableHeaders
from starlette.formparsers import MultiPartParser
from starlette.middleware import Middleware
from starlette.middleware.trustedhost import TrustedHostMiddleware
from starlette.types import ASGIApp, Message, Receive, Scope, Send

import ordersketch_core
from ordersketch_core.base import tighten_for_demo
from ordersketch_core.files import access_key
from pages.widgets import access, frame, navigation
from pages.widgets.visit import IS_DEMO

# By default, an upload past 1 MiB passes through a temporary file. Notes must never touch the disk.
MultiPartParser.spool_max_size = sys.maxsize

LOOPBACK = ["127.0.0.1", "localhost"]
IS_PUBLIC = IS_DEMO and st.get_option("server.address") not in LOOPBACK
CONTENT_POLICY = (
    "default-src 'self' data: blob:; script-src 'self' blob: 'wasm-unsafe-eval'; "
    "style-src 'self' 'unsafe-inline'; object-src 'none'; frame-ancestors 'none'; form-action 'self'"
)


class SameOriginOnly:
    """Refuses requests made by other sites' pages, and forbids our pages to ask anything of others."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_policy(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(
                    {"Content-Security-Policy": CONTENT_POLICY, "Referrer-Policy": "same-origin"}
                )
            await send(message)

        headers = Headers(raw=scope.get("headers", []))
        if "origin" not in headers or headers["origin"].partition("://")[2] == headers.get("host"):
            await self.app(scope, receive, send_with_policy)
        else:
            await access.refuse("Foreign origin", scope, receive, send)


@asynccontextmanager
async def lifespan(_: st.App) -> AsyncIterator[None]:
    if IS_DEMO:
        tighten_for_demo()
    elif st.get_option("server.address") not in LOOPBACK:
        raise SystemExit("Only `ordersketch app --demo` may listen beyond this computer.")
    package_folder = Path(ordersketch_core.__file__).parent.parent
    compiler = subprocess.Popen(
        [sys.executable, "-m", "ordersketch_core.warm_up"], cwd=package_folder, stderr=subprocess.DEVNULL
    )
    _invite()
    yield
    compiler.terminate()


def _invite() -> None:
    """Print the address and open it. Streamlit's own would lack the key."""
    host = "localhost" if IS_PUBLIC else st.get_option("server.address")
    address = f"http://{host}:{st.get_option('server.port')}/{st.get_option('server.baseUrlPath').strip('/')}"
    address += "" if IS_DEMO else f"?key={access_key()}"
    print(f"\n  OrderSketch is at {address}\n", flush=True)
    if not st.get_option("server.headless"):
        threading.Thread(target=access.open_in_browser, args=(address,), daemon=True).start()


def main() -> None:
    # Without an icon of ours, the browser tab would fetch each page's own from Google.
    st.set_page_config("OrderSketch", page_icon="🩺", layout="wide")
    st.html(Path(__file__).with_name("pages") / "widgets" / "style.css")
    page = st.navigation(navigation.menu(), expanded=True)
    frame.around(page)


app = st.App(
    main,
    lifespan=lifespan,
    middleware=[
        Middleware(TrustedHostMiddleware, allowed_hosts=["*"] if IS_PUBLIC else LOOPBACK, www_redirect=False),
        Middleware(SameOriginOnly),
        Middleware(access.VisitorCookie if IS_DEMO else access.OwnerOnly),
    ],
    on_script_error=frame.explain,
)

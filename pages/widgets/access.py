"""Who gets in: the owner by a key that becomes a cookie, or in the demo anyone, under a random name."""

import hashlib
import html
import secrets
import webbrowser

from starlette.datastructures import MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ordersketch_core.files import access_key, save_private

VISITOR_COOKIE = "ordersketch_visitor"

_YEAR_IN_SECONDS = 365 * 24 * 3600
_POLICY_VIOLATION = 1008  # a WebSocket close code, from RFC 6455
_REFUSAL = (
    "This OrderSketch opens only for the person who started it. "
    "If that is you, use the address that was printed in the window where you started it."
)


class OwnerOnly:
    """Refuses every request that has no key, since other people may be logged in to this computer."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app
        self.key = access_key()
        # A browser shares its cookies among all ports, so each key has a cookie of its own.
        self.cookie = f"ordersketch_{hashlib.sha256(self.key.encode()).hexdigest()[:8]}"

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan":
            await self.app(scope, receive, send)
            return
        request = HTTPConnection(scope)
        if scope["type"] == "http" and self._fits(request.query_params.get("key", "")):
            response = RedirectResponse(request.url.remove_query_params("key"), 303)
            response.set_cookie(self.cookie, self.key, max_age=_YEAR_IN_SECONDS, httponly=True, samesite="lax")
            await response(scope, receive, send)
        elif self._fits(request.cookies.get(self.cookie, "")):
            await self.app(scope, receive, send)
        else:
            await refuse(_REFUSAL, scope, receive, send)

    def _fits(self, key: str) -> bool:
        return secrets.compare_digest(key.encode(errors="replace"), self.key.encode())


class VisitorCookie:
    """Gives each of the demo's browsers a random name, by which it finds its work after a reload."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def send_with_cookie(message: Message) -> None:
            if message["type"] == "http.response.start" and VISITOR_COOKIE not in HTTPConnection(scope).cookies:
                cookie = f"{VISITOR_COOKIE}={secrets.token_urlsafe()}; Path=/; HttpOnly; SameSite=Lax"
                MutableHeaders(scope=message).append("Set-Cookie", cookie)
            await send(message)

        await self.app(scope, receive, send_with_cookie)


async def refuse(reason: str, scope: Scope, receive: Receive, send: Send) -> None:
    if scope["type"] == "websocket":
        await send({"type": "websocket.close", "code": _POLICY_VIOLATION})
    else:
        await PlainTextResponse(reason, 403)(scope, receive, send)


def open_in_browser(address: str) -> None:
    """Open the address through a private file, since it holds the key and anyone can read a program's arguments."""
    link = html.escape(address)
    page = f'<meta http-equiv="refresh" content="0;url={link}"><a href="{link}">Open OrderSketch</a>'
    webbrowser.open(save_private("open.html", page).as_uri())

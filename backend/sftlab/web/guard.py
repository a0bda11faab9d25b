"""What is checked before any route runs, and added to every answer."""

import ipaddress
import logging
import socket
import time
from base64 import b64encode
from hashlib import sha256
from urllib.parse import urlsplit

from fastapi import Request
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import MutableHeaders
from starlette.exceptions import HTTPException
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sftlab.data import limits
from sftlab.services.refusals import Forbidden
from sftlab.settings import Settings
from sftlab.web.access import SAFE_METHODS, identify, service_of, signed_in
from sftlab.web.errors import explain
from sftlab.web.static import modules

# The form around the files takes some room of its own.
_FORM_BYTES = 2**21
_ANONYMOUS_BODY_BYTES = 2**16

# Plotly styles its elements inline, and exports images through data: and blob: addresses.
_POLICY = (
    "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data: blob:; object-src 'none'; "
    "base-uri 'none'; form-action 'self'; frame-ancestors 'none'"
)
_HEADERS = {
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cross-Origin-Opener-Policy": "same-origin",
    "Cross-Origin-Resource-Policy": "same-origin",
    "X-Robots-Tag": "noindex",
    "Cache-Control": "no-store",
}

log = logging.getLogger(__name__)


def _require_size(length: int) -> None:
    limits.require(length - _FORM_BYTES, limits.UPLOAD_BYTES, "in an upload")


def _limited(receive: Receive) -> Receive:
    """A body sent in chunks declares no length, so it is counted as it comes."""
    received = 0

    async def counting() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        _require_size(received)
        return message

    return counting


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self.app = app
        self.address = urlsplit(settings.address)
        self.names = {
            "localhost",
            socket.gethostname().lower(),
            self.address.hostname,
            *settings.allowed_hosts,
        }
        strict = {"Strict-Transport-Security": "max-age=31536000"} if self.address.scheme == "https" else {}
        # The import map is the one script that stands inside the pages.
        digest = b64encode(sha256(modules(self.address.path).encode()).digest()).decode()
        policy = f"{_POLICY}; script-src 'self' 'sha256-{digest}'"
        self.headers = _HEADERS | strict | {"Content-Security-Policy": policy}

    def _known(self, host: str) -> bool:
        """Another site can point its own name at this server, but it cannot own a bare IP address."""
        try:
            name = urlsplit(f"//{host}").hostname or ""
            return name in self.names or bool(ipaddress.ip_address(name))
        except ValueError:
            return False

    async def _check(self, request: Request) -> None:
        host = request.headers.get("host", "")
        if not self._known(host):
            raise HTTPException(400, "This server does not answer to that name. Set SFTLAB_PUBLIC_URL.")
        origin = request.headers.get("origin")
        foreign = origin and origin.partition("://")[2] not in (host, self.address.netloc)
        if foreign and request.method not in SAFE_METHODS:
            raise Forbidden("Requests from other sites are refused.")
        length = int(request.headers.get("content-length", 0))
        _require_size(length)
        # FastAPI reads a body before it asks who sent it, which would let anyone fill the disk.
        if length > _ANONYMOUS_BODY_BYTES or "transfer-encoding" in request.headers:
            with service_of(request).sessions() as db:
                signed_in(request, await run_in_threadpool(identify, request, db))

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        # A proxy may pass the sub-path on or strip it. Routing expects it to be there.
        root = scope["root_path"] = self.address.path
        inside = (
            scope["path"].removeprefix(root) if f"{scope['path']}/".startswith(f"{root}/") else scope["path"]
        )
        scope["path"] = root + (inside or "/")
        request, started, status = Request(scope), time.perf_counter(), 0

        async def send_with_headers(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                headers = MutableHeaders(scope=message)
                for name, value in self.headers.items():
                    headers.setdefault(name, value)
            await send(message)

        try:
            await self._check(request)
            await self.app(scope, _limited(receive), send_with_headers)
        except Exception as error:
            if status:
                raise
            await explain(request, error)(scope, receive, send_with_headers)
        # Secrets travel in the query and in the last part of a link, so neither is logged.
        path = scope["path"].replace(scope.get("path_params", {}).get("secret", "\0"), "…")
        level = logging.DEBUG if request.method in SAFE_METHODS and status < 500 else logging.INFO
        log.log(
            level, "%s %r %d, %.0f ms", request.method, path, status, 1e3 * (time.perf_counter() - started)
        )
        return None

"""Where the server is, and the two ways to reach it."""

from __future__ import annotations

import asyncio
import email.parser
import inspect
import json
import os
import socket
import ssl
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from contextlib import asynccontextmanager
from typing import Any
from urllib.parse import parse_qsl, quote, urlencode, urlsplit

import websockets
from websockets.exceptions import InvalidHandshake
from websockets.version import version as websockets_version

from .errors import ConnectionFailed, Refused
from .messages import Message

Token = str | Callable[[], str | Awaitable[str]] | None
Trust = ssl.SSLContext | str | os.PathLike[str] | None
Query = Mapping[str, object]

_LARGEST_MESSAGE = 64 << 20
_SECONDS_TO_CONNECT = 30
_SECONDS_BETWEEN_PROBES = 20
_UNAUTHORISED = 401
_BROKEN = (OSError, EOFError, asyncio.TimeoutError, asyncio.LimitOverrunError, ValueError)


class Response:
    def __init__(self, stream: asyncio.StreamReader, head: bytes) -> None:
        status_line, _, fields = head.partition(b"\r\n")
        self.status = int(status_line.partition(b" ")[2][:3])
        self._headers = email.parser.BytesHeaderParser().parsebytes(fields)
        self._stream = stream

    async def _pieces(self) -> AsyncIterator[bytes]:
        if "chunked" in self._headers.get("Transfer-Encoding", ""):
            while length := int((await self._stream.readuntil(b"\r\n")).partition(b";")[0], 16):
                yield (await self._stream.readexactly(length + 2))[:-2]
        elif "Content-Length" in self._headers:
            yield await self._stream.readexactly(int(self._headers["Content-Length"]))
        else:
            while piece := await self._stream.read(1 << 16):
                yield piece

    async def body(self) -> bytes:
        return b"".join([piece async for piece in self._pieces()])

    async def messages(self) -> AsyncIterator[Message]:
        """Each as it arrives. Any other kind of answer is raised as a refusal."""
        if self._headers.get_content_type() != "application/x-ndjson":
            raise await self.refusal()
        unfinished = b""
        async for piece in self._pieces():
            *lines, unfinished = (unfinished + piece).split(b"\n")
            for line in filter(None, lines):
                yield json.loads(line)

    async def refusal(self) -> Refused:
        return Refused(self.status, (await self.body()).decode(errors="replace").strip()[:500])


def _notice_a_dead_peer(connection: socket.socket) -> None:
    """An answer is silent for as long as its block is, so only the system can tell that the server has vanished."""
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
    for option in ("TCP_KEEPIDLE", "TCP_KEEPINTVL"):
        if hasattr(socket, option):
            connection.setsockopt(socket.IPPROTO_TCP, getattr(socket, option), _SECONDS_BETWEEN_PROBES)


class Endpoint:
    def __init__(self, url: str, scene: str, token: Token, trust: Trust) -> None:
        self.url = url
        self._parts = urlsplit(url)
        if self._parts.scheme not in ("http", "https", "ws", "wss") or not self._parts.hostname:
            raise ValueError(f"{url!r} is no http or https URL")
        self._scene = scene
        self._token_source = os.environ.get("GESTUS_TOKEN", "") if token is None else token
        self._token = self._token_source if isinstance(self._token_source, str) else ""
        self._tls: ssl.SSLContext | None = None
        if self._parts.scheme in ("https", "wss"):
            self._tls = trust if isinstance(trust, ssl.SSLContext) else ssl.create_default_context(cafile=trust)
        elif trust is not None:
            raise ValueError(f"`trust` is for an https URL, and {url!r} would not be encrypted")

    @property
    def renews_token(self) -> bool:
        return callable(self._token_source)

    async def _renew_token(self) -> None:
        if callable(self._token_source):
            token = await asyncio.to_thread(self._token_source)
            self._token = await token if inspect.isawaitable(token) else str(token)

    def _authorisation(self) -> dict[str, str]:
        if not self._token.isprintable():
            raise Refused(_UNAUTHORISED, "a token cannot hold a line break or other control character")
        return {"Authorization": f"Bearer {self._token}"} if self._token else {}

    def _target(self, route: str, query: Query) -> str:
        path, _, own = route.partition("?")
        given = {name: value for name, value in query.items() if value is not None}
        arguments = urlencode({**dict(parse_qsl(own)), "scene": self._scene, **given}, quote_via=quote)
        return f"{self._parts.path.rstrip('/')}{quote(path)}?{arguments}"

    def _failure(self, cause: BaseException) -> ConnectionFailed:
        return ConnectionFailed(f"cannot reach Gestus at {self.url}: {str(cause) or type(cause).__name__}")

    @asynccontextmanager
    async def _exchange(self, route: str, query: Query, body: bytes | None, kind: str) -> AsyncIterator[Response]:
        headers = {"Host": self._parts.netloc, "Connection": "close", "Accept": "application/x-ndjson"}
        headers |= self._authorisation()
        if body is not None:
            headers |= {"Content-Type": kind, "Content-Length": str(len(body))}
        lines = [f"{'GET' if body is None else 'POST'} {self._target(route, query)} HTTP/1.1"]
        lines += [f"{name}: {value}" for name, value in headers.items()]
        port = self._parts.port or (443 if self._tls else 80)
        try:
            opening = asyncio.open_connection(self._parts.hostname, port, ssl=self._tls)
            reader, writer = await asyncio.wait_for(opening, _SECONDS_TO_CONNECT)
            try:
                _notice_a_dead_peer(writer.get_extra_info("socket"))
                writer.write("\r\n".join([*lines, "", ""]).encode() + (body or b""))
                yield Response(reader, await reader.readuntil(b"\r\n\r\n"))
            finally:
                writer.transport.abort()
        except _BROKEN as cause:
            raise self._failure(cause) from cause

    @asynccontextmanager
    async def request(
        self, route: str, query: Query, body: bytes | None = None, kind: str = "application/json"
    ) -> AsyncIterator[Response]:
        """A GET, or with a body a POST. asyncio has no HTTP client, and the server takes one request a connection."""
        async with self._exchange(route, query, body, kind) as response:
            if response.status != _UNAUTHORISED or not self.renews_token:
                yield response
                return
        await self._renew_token()
        async with self._exchange(route, query, body, kind) as response:
            yield response

    async def fetch(self, route: str, query: Query, body: bytes | None = None) -> bytes:
        async with self.request(route, query, body, "application/octet-stream") as response:
            if response.status != 200:
                raise await response.refusal()
            return await response.body()

    async def open_socket(self, query: Query) -> Any:
        """Its class depends on the version of websockets."""
        await self._renew_token()
        major = int(websockets_version.partition(".")[0])
        options: dict[str, Any] = {"additional_headers" if major >= 14 else "extra_headers": self._authorisation()}
        if major >= 15:
            options["proxy"] = None  # Requests go straight to the server, so the socket does too.
        if self._tls:
            options["ssl"] = self._tls
        url = f"{'wss' if self._tls else 'ws'}://{self._parts.netloc}{self._target('/ws', query)}"
        connect: Any = getattr(websockets, "connect")  # noqa: B009 (old versions hide it from type checkers)
        try:
            return await connect(
                url, compression=None, max_size=_LARGEST_MESSAGE, open_timeout=_SECONDS_TO_CONNECT, **options
            )
        except InvalidHandshake as cause:
            # Not every version keeps the text of a refusal, but any other route gives the same one.
            await self.fetch("/characters", query)
            raise self._failure(cause) from cause
        except _BROKEN as cause:
            raise self._failure(cause) from cause

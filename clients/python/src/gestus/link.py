"""A WebSocket that opens again when it is lost."""

from __future__ import annotations

import asyncio
import json
import logging
import random
from collections.abc import Callable, Mapping
from typing import Any

from websockets.exceptions import ConnectionClosed

from .endpoint import Endpoint, Query
from .errors import ConnectionFailed, Refused, SceneClosed
from .messages import Disconnected, Message

_log = logging.getLogger("gestus")

_FIRST_RETRY_SECONDS = 0.25
_LAST_RETRY_SECONDS = 3.0
_FINAL_STATUSES = (400, 401, 403)
# A proxy may send this code too, so the reason must be the server's.
_SCENE_CLOSED = (1000, "the scene was closed")


class Link:
    def __init__(self, endpoint: Endpoint, query: Query, receive: Callable[[Message | bytes], None]) -> None:
        self._endpoint = endpoint
        self._query = query
        self._receive = receive
        self._outbox: asyncio.Queue[str] = asyncio.Queue()
        self._pings = 0
        self._pongs: dict[float, asyncio.Future[None]] = {}
        self.connected = asyncio.Event()
        self.losses = 0
        self.unflushed = 0

    def send(self, command: Mapping[str, object]) -> None:
        """With no connection, it waits for the next. What a lost one had yet to send is dropped."""
        self._outbox.put_nowait(json.dumps(command))
        self.unflushed += 1

    async def flush(self) -> None:
        """Returns once the scene has taken all that was sent, or the connection is lost."""
        self._pings += 1
        pong = self._pongs[self._pings] = asyncio.get_running_loop().create_future()
        self.send({"type": "ping", "t": self._pings})
        self.unflushed = 0
        await pong

    async def settle(self) -> None:
        """Returns once there is a connection, and the scene has taken all that was sent before the call."""
        while self.unflushed or self._pongs or not self.connected.is_set():
            losses = self.losses
            await self.flush()
            if self.losses == losses:
                return

    async def run(self, reconnect: bool) -> None:
        """Raises once it gives up: at once if the first attempt fails."""
        socket = await self._endpoint.open_socket(self._query)
        while True:
            cause = await self._follow(socket)
            if not reconnect:
                raise ConnectionFailed(f"lost Gestus at {self._endpoint.url}: {cause}")
            _log.info("lost Gestus at %s: %s", self._endpoint.url, cause)
            socket = await self._reopen()

    async def _reopen(self) -> Any:
        delay = _FIRST_RETRY_SECONDS
        while True:
            # The random share keeps a restarted server's clients from all coming back at once.
            await asyncio.sleep(delay * random.uniform(0.75, 1.25))
            delay = min(2 * delay, _LAST_RETRY_SECONDS)
            try:
                return await self._endpoint.open_socket(self._query)
            except Refused as refusal:
                if refusal.status in _FINAL_STATUSES:
                    raise
                _log.info("%s", refusal)
            except OSError as failure:
                _log.info("%s", failure)

    async def _follow(self, socket: Any) -> str:
        writing = asyncio.create_task(self._write(socket))
        try:
            while True:
                self._take(await socket.recv())
        except ConnectionClosed as closed:
            cause, goodbye = str(closed), closed.rcvd
        finally:
            writing.cancel()
            self._forget_connection()
            await _close(socket)
        self._receive(Disconnected(type="disconnected", cause=cause))
        if goodbye and (goodbye.code, goodbye.reason) == _SCENE_CLOSED:
            raise SceneClosed(goodbye.reason)
        return cause

    async def _write(self, socket: Any) -> None:
        try:
            while True:
                await socket.send(await self._outbox.get())
        except ConnectionClosed:
            return

    def _take(self, data: str | bytes) -> None:
        if isinstance(data, bytes):
            self._receive(data)
            return
        message: Message = json.loads(data)
        if message["type"] == "hello":
            self.connected.set()
        if message["type"] == "pong" and message["t"] in self._pongs:
            _settle(self._pongs.pop(message["t"]))
        else:
            self._receive(message)

    def _forget_connection(self) -> None:
        self.connected.clear()
        self.losses += 1
        self.unflushed = 0
        self._outbox = asyncio.Queue()
        while self._pongs:
            _settle(self._pongs.popitem()[1])


def _settle(future: asyncio.Future[None]) -> None:
    if not future.done():
        future.set_result(None)


async def _close(socket: Any) -> None:
    """The server's goodbye comes after any frames that are on their way, so those must be read."""
    closing = asyncio.create_task(socket.close())
    try:
        while True:
            await socket.recv()
    except ConnectionClosed:
        await closing

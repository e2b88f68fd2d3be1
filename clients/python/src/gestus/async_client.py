"""The client for asyncio."""

from __future__ import annotations

import asyncio
import inspect
import json
import logging
from collections.abc import AsyncIterator, Awaitable, Callable, Mapping
from types import TracebackType
from typing import Any, Literal

from .commands import Commands
from .dispatcher import Dispatcher, Input
from .endpoint import Endpoint, Query, Token, Trust
from .errors import ConnectionFailed, GestusError
from .feed import Feed
from .frames import Character, Frame, decode_frames
from .link import Link
from .messages import Message, Prop, Speech
from .performance import AsyncPerformance, Moment

_log = logging.getLogger("gestus")

DEFAULT_URL = "http://127.0.0.1:7480"
_MOST_UNREAD_MESSAGES = 100_000

Face = Literal["arkit", "arkit+visemes", "vrm"]


class AsyncClient(Commands[AsyncPerformance, Awaitable[object]]):
    """Follows one scene, or one `character` of it. Use it in `async with`, or call `connect` and `close`.

    `fps` asks for frames, with the shapes of `face`. `token` is the secret or a signed token (by default
    $GESTUS_TOKEN), or a function that gives a fresh one. `trust` is a file of certificates or an SSL context.
    """

    def __init__(
        self,
        url: str = DEFAULT_URL,
        *,
        scene: str = "default",
        character: str | None = None,
        fps: int | None = None,
        face: Face = "arkit",
        token: Token = None,
        trust: Trust = None,
        reconnect: bool = True,
    ) -> None:
        self.characters: dict[str, Character] = {}
        """Those that it watches. A change makes a new dict, so any thread may go through one."""
        self.props: dict[str, Prop] = {}
        """The latest message of each prop, which says where it is and what holds it. It too is replaced whole."""
        self._character = character
        self._has_frames = fps is not None
        self._reconnect = reconnect
        self._endpoint = Endpoint(url, scene, token, trust)
        query = {"character": character, "frames": "none" if fps is None else "binary", "fps": fps, "face": face}
        self._link = Link(self._endpoint, query, self._receive)
        self._messages: Feed[Message] = Feed()
        self._frames: Feed[Frame] = Feed()
        self._handlers: set[asyncio.Task[None]] = set()
        self._dispatcher: Dispatcher | None = None
        self._running: asyncio.Task[None] | None = None
        self._error: Exception | None = None

    @property
    def connected(self) -> bool:
        return self._link.connected.is_set()

    async def connect(self) -> None:
        """Raises `ConnectionFailed` or `Refused`. A connection that is lost later is opened again by itself."""
        if self._running is not None:
            raise GestusError("a client connects once; make another")
        self._dispatcher = Dispatcher(self._endpoint, self._link)
        self._running = asyncio.create_task(self._run(self._dispatcher))
        try:
            await self._while_running(self._link.flush())  # The characters are described before the pong.
            if self._error is not None:
                raise self._error
        except BaseException:
            await self.close(drain=False)
            raise

    async def close(self, *, drain: bool = True) -> None:
        """First hands over what has yet to be sent, unless the connection is lost. The server plays on."""
        if self._running is None or self._dispatcher is None:
            return
        try:
            if drain and self.connected:
                await self._while_running(self._dispatcher.drain(), self._next_loss())
        finally:
            self._running.cancel()
            await asyncio.wait([self._running])

    async def __aenter__(self) -> AsyncClient:
        await self.connect()
        return self

    async def __aexit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        await self.close(drain=error is None)

    def interrupt(self, *, character: str | None = None, at: Moment = "now") -> None:
        """Ends all that the character is playing, and all that waits to be sent to it. It does not wait its turn."""
        self._need_dispatcher().interrupt(self._whom(character), at)

    def events(self, *types: str) -> AsyncIterator[Message]:
        """The messages of these types, or of all, from now until the client is closed."""
        return self._messages.read(lambda message: not types or message["type"] in types, _MOST_UNREAD_MESSAGES)

    def on(self, type: str, handler: Callable[[Any], object]) -> Callable[[], object]:
        """Calls a function or coroutine with each message of a type, in turn. Returns a function that stops that."""
        task = asyncio.create_task(_handle(self.events(type), handler))
        self._handlers.add(task)
        task.add_done_callback(self._handlers.discard)
        return task.cancel

    def frames(self, character: str | None = None, *, backlog: int = 1) -> AsyncIterator[Frame]:
        """A character's frames from now on. A slow reader skips all but the newest `backlog`."""
        if not self._has_frames:
            raise GestusError("this client asked for no frames: give it an `fps`")
        name = self._whom(character)
        return self._frames.read(lambda frame: frame.character.name == name, max(backlog, 1), skips=True)

    async def download(self, speech: Speech) -> bytes:
        """The WAV file of a `speech` message."""
        if "audio" not in speech:
            raise GestusError(f"{speech['id']} is silent")
        return await self._endpoint.fetch(speech["audio"], {})

    async def upload(self, sound_file: bytes) -> str:
        """Gives the server a WAV, FLAC or other sound file, and returns the name for the `audio` of a line."""
        return str(json.loads(await self._endpoint.fetch("/audio", {}, sound_file))["audio"])

    async def prompt(self, character: str | None = None) -> str:
        """A few lines for a language model's system message: the character's tags, and the scene's targets."""
        return (await self._fetch_in_turn("/prompt", {"character": self._whom(character)})).decode()

    async def get_scene(self) -> dict[str, Any]:
        """The scene as one JSON document: its characters and their settings, its targets and its props."""
        return dict(json.loads(await self._fetch_in_turn("/scene", {})))

    async def restore_scene(self, document: Mapping[str, object]) -> None:
        """Replaces the whole scene by what `get_scene` gave, or raises `Refused` and changes nothing."""
        await self.command(document)
        await self._while_running(self._link.flush())  # So that `characters` and `props` are the new ones.

    async def close_scene(self) -> None:
        """Ends the scene for all its clients, and closes this one."""
        await self._fetch_in_turn("/command", {}, b'{"type":"close"}')
        await self.close(drain=False)

    async def _fetch_in_turn(self, route: str, query: Query, body: bytes | None = None) -> bytes:
        """The answer takes in the commands before it, whether or not they were awaited."""
        await self._while_running(self._need_dispatcher().posted())
        return await self._endpoint.fetch(route, query, body)

    def _need_dispatcher(self) -> Dispatcher:
        if self._error is not None:
            raise self._error
        if self._dispatcher is None:
            raise ConnectionFailed("the client has not connected: use `async with`, or await `connect()`")
        return self._dispatcher

    def _play(self, input: Input) -> AsyncPerformance:
        return self._need_dispatcher().submit(input)

    def _obey(self, input: Input) -> AsyncPerformance:
        return self._play(input)

    async def _next_loss(self) -> None:
        await anext(self.events("disconnected"), None)

    async def _while_running(self, *works: Awaitable[None]) -> None:
        """Returns when one of them does, or the client has stopped."""
        assert self._running is not None
        tasks = [asyncio.ensure_future(work) for work in works]
        try:
            await asyncio.wait([self._running, *tasks], return_when=asyncio.FIRST_COMPLETED)
        finally:
            for task in tasks:
                task.cancel()
            await asyncio.gather(*tasks, return_exceptions=True)

    async def _run(self, dispatcher: Dispatcher) -> None:
        try:
            await self._link.run(self._reconnect)
        except Exception as error:
            self._error = error
        finally:
            self._messages.close(self._error)
            self._frames.close(self._error)
            await dispatcher.close(self._error)

    def _receive(self, message: Message | bytes) -> None:
        if isinstance(message, bytes):
            for frame in decode_frames(message, self.characters) if self._frames else ():
                self._frames.put(frame)
            return
        if message["type"] == "hello":
            self.characters, self.props = {}, {}
        elif message["type"] == "prop":
            others = {name: each for name, each in self.props.items() if name != message["name"]}
            self.props = others if "removed" in message else {**others, message["name"]: message}
        elif message["type"] == "character":
            self.characters = {**self.characters, message["character"]: Character.described_by(message)}
        elif message["type"] == "removed":
            self.characters = {name: each for name, each in self.characters.items() if name != message["character"]}
        self._messages.put(message)


async def _handle(messages: AsyncIterator[Message], handler: Callable[[Any], object]) -> None:
    try:
        async for message in messages:
            try:
                if inspect.isawaitable(result := handler(message)):
                    await result
            except Exception:
                _log.exception("a handler of %s messages failed", message["type"])
    except GestusError as error:
        _log.error("%s", error)

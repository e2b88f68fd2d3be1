"""The blocking client: the one for asyncio, on a thread of its own."""

from __future__ import annotations

import asyncio
import threading
from collections.abc import AsyncIterator, Awaitable, Callable, Iterator, Mapping
from concurrent.futures import ThreadPoolExecutor
from types import TracebackType
from typing import Any, TypeVar

from .async_client import DEFAULT_URL, AsyncClient, Face
from .bml import SyncPoint
from .commands import Commands
from .dispatcher import Input
from .endpoint import Token, Trust
from .frames import Character, Frame
from .messages import Message, Prop, Speech
from .performance import AsyncPerformance, Moment, Outcome

Result = TypeVar("Result")

_END: Any = object()


class _Background:
    """An event loop that all blocking clients share. It outlives them, so their results can be read after `close`."""

    _lock = threading.Lock()
    _shared: _Background | None = None

    def __init__(self) -> None:
        self._loop = asyncio.new_event_loop()
        self._thread = threading.Thread(target=self._loop.run_forever, name="gestus", daemon=True)
        self._thread.start()

    @classmethod
    def shared(cls) -> _Background:
        with cls._lock:
            if cls._shared is None or not cls._shared._thread.is_alive():  # It does not survive a fork.
                cls._shared = cls()
            return cls._shared

    def wait(self, start: Callable[[], Awaitable[Result]], timeout: float | None = None) -> Result:
        async def run() -> Result:
            try:
                return await asyncio.wait_for(start(), timeout)
            except asyncio.TimeoutError:
                raise TimeoutError(f"nothing came within {timeout} s") from None

        if threading.current_thread() is self._thread:
            raise RuntimeError("a blocking client cannot be called from an async generator that it is reading")
        future = asyncio.run_coroutine_threadsafe(run(), self._loop)
        try:
            return future.result()
        finally:
            future.cancel()

    def call(self, function: Callable[[], Result]) -> Result:
        async def run() -> Result:
            return function()

        return self.wait(run)

    def iterate(self, subscribe: Callable[[], AsyncIterator[Result]], timeout: float | None) -> Iterator[Result]:
        source = self.call(subscribe)
        return iter(lambda: self.wait(lambda: anext(source, _END), timeout), _END)


class Performance:
    """The blocks of one `say`, `bml` or `audio`. Iterate over it for all its messages, from the first."""

    def __init__(self, inner: AsyncPerformance, background: _Background) -> None:
        self._inner = inner
        self._background = background

    @property
    def done(self) -> bool:
        return self._inner.done

    def wait(self, timeout: float | None = None) -> Outcome:
        """Waits for its end. Raises `Refused` if the server would not play it, or what its stream raised."""
        return self._background.wait(self._inner.wait, timeout)

    def reached(self, point: str | SyncPoint, timeout: float | None = None) -> float | None:
        """Waits for a point such as "start" or "g1:stroke". Gives its scene time, or None if the end came first."""
        return self._background.wait(lambda: self._inner.reached(point), timeout)

    def __iter__(self) -> Iterator[Message]:
        return self._background.iterate(self._inner.__aiter__, None)

    def interrupt(self, at: Moment = "now") -> None:
        """Ends it early, at once or after the word. If it has not been sent yet, it never is."""
        self._background.call(lambda: self._inner.interrupt(at))


class Client(Commands[Performance, None]):
    """Connects at once, and may be used from any thread. It takes the arguments of `AsyncClient`."""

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
        self._character = character
        self._inner = AsyncClient(
            url, scene=scene, character=character, fps=fps, face=face, token=token, trust=trust, reconnect=reconnect
        )
        self._background = _Background.shared()
        self._background.wait(self._inner.connect)

    @property
    def characters(self) -> dict[str, Character]:
        return self._inner.characters

    @property
    def props(self) -> dict[str, Prop]:
        return self._inner.props

    @property
    def connected(self) -> bool:
        return self._inner.connected

    def close(self, *, drain: bool = True) -> None:
        """First hands over what has yet to be sent, unless the connection is lost. The server plays on."""
        self._background.wait(lambda: self._inner.close(drain=drain))

    def __enter__(self) -> Client:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        self.close(drain=error is None)

    def interrupt(self, *, character: str | None = None, at: Moment = "now") -> None:
        """Ends all that the character is playing, and all that waits to be sent to it. It does not wait its turn."""
        self._background.call(lambda: self._inner.interrupt(character=character, at=at))

    def events(self, *types: str, timeout: float | None = None) -> Iterator[Message]:
        """The messages of these types, or of all, from now until the client is closed. `timeout` is for each."""
        return self._background.iterate(lambda: self._inner.events(*types), timeout)

    def on(self, type: str, handler: Callable[[Any], object]) -> Callable[[], object]:
        """Calls a function with each message of a type, on a thread of its own. Returns a function that stops that."""
        thread = ThreadPoolExecutor(1, "gestus-handler")

        def hand_over(message: Message) -> Awaitable[object]:
            return asyncio.wrap_future(thread.submit(handler, message))

        stop = self._background.call(lambda: self._inner.on(type, hand_over))
        return lambda: self._background.call(stop)

    def frames(
        self, character: str | None = None, *, backlog: int = 1, timeout: float | None = None
    ) -> Iterator[Frame]:
        """A character's frames from now on. A slow reader skips all but the newest `backlog`."""
        return self._background.iterate(lambda: self._inner.frames(character, backlog=backlog), timeout)

    def download(self, speech: Speech) -> bytes:
        """The WAV file of a `speech` message."""
        return self._background.wait(lambda: self._inner.download(speech))

    def upload(self, sound_file: bytes) -> str:
        """Gives the server a WAV, FLAC or other sound file, and returns the name for the `audio` of a line."""
        return self._background.wait(lambda: self._inner.upload(sound_file))

    def prompt(self, character: str | None = None) -> str:
        """A few lines for a language model's system message: the character's tags, and the scene's targets."""
        return self._background.wait(lambda: self._inner.prompt(character))

    def get_scene(self) -> dict[str, Any]:
        """The scene as one JSON document: its characters and their settings, its targets and its props."""
        return self._background.wait(self._inner.get_scene)

    def restore_scene(self, document: Mapping[str, object]) -> None:
        """Replaces the whole scene by what `get_scene` gave, or raises `Refused` and changes nothing."""
        self._background.wait(lambda: self._inner.restore_scene(document))

    def close_scene(self) -> None:
        """Ends the scene for all its clients, and closes this one."""
        self._background.wait(self._inner.close_scene)

    def _play(self, input: Input) -> Performance:
        return Performance(self._background.call(lambda: self._inner._play(input)), self._background)

    def _obey(self, input: Input) -> None:
        self._background.wait(lambda: self._inner._obey(input).wait())

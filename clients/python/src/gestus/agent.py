"""What the voice agent frameworks share: they push a line's sound and words, and tell of the user's turns."""

from __future__ import annotations

import asyncio
from collections.abc import AsyncIterator
from itertools import groupby
from typing import Literal

import numpy as np

from .async_client import AsyncClient
from .chunks import Chunk, Piece
from .errors import GestusError
from .performance import AsyncPerformance, Outcome

State = Literal["idle", "listening", "awaiting"]


class AgentCharacter:
    """Commands never wait, and are dropped while there is no connection: a stale one is worse than none."""

    def __init__(self, client: AsyncClient, name: str | None, *, silent: bool, perform: bool | None) -> None:
        self.silent = silent
        self._client = client
        self._name = name
        self._perform = perform
        self._state: State | None = None
        self._paused = False

    def set_state(self, state: State) -> None:
        if state != self._state and self._client.connected:
            self._state = state
            self._client.set_state(state, character=self._name)

    def stop_awaiting(self) -> None:
        """The reply has begun, or none will come."""
        if self._state == "awaiting":
            self.set_state("idle")

    def set_paused(self, paused: bool) -> None:
        if paused != self._paused and self._client.connected:
            self._paused = paused
            (self._client.pause if paused else self._client.resume)(character=self._name)

    def play(self, pieces: AsyncIterator[Piece], rate: int) -> AsyncPerformance | None:
        if not self._client.connected:
            return None
        return self._client.audio(pieces, rate, character=self._name, silent=self.silent, perform=self._perform)


class AgentLine:
    """Its first sound opens it, so that a slow voice cannot make it time out. Text that comes sooner waits."""

    def __init__(self, character: AgentCharacter) -> None:
        self.rate = 0
        """0 until it has sound."""
        self.seconds = 0.0
        self._closed = asyncio.Event()
        self._character = character
        self._pieces: list[Piece] = []
        self._changed = asyncio.Event()
        self._performance: AsyncPerformance | None = None

    @property
    def done(self) -> bool:
        return self._performance is not None and self._performance.done

    def add_text(self, text: str) -> None:
        self._add(text)

    def add_word(self, text: str, start: float, end: float | None = None) -> None:
        """Seconds count from the line's first sample."""
        word = {"text": text, "start": start} | ({} if end is None else {"end": end})
        self._add(Chunk(timings={"words": [word]}))

    def add_sound(self, pcm: bytes, rate: int, channels: int) -> None:
        sound = pcm
        if channels > 1:
            sound = np.frombuffer(pcm, "<i2").reshape(-1, channels).mean(axis=1).astype("<i2").tobytes()
        self._add(sound)
        self.seconds += len(sound) / 2 / rate
        if not self.rate and not self._closed.is_set():
            self.rate = rate
            self._performance = self._character.play(self._read(), rate)

    def close(self) -> None:
        self._closed.set()
        self._changed.set()

    def interrupt(self) -> None:
        self._pieces.clear()
        self.close()
        if self._performance is not None:
            self._performance.interrupt()

    async def started(self) -> bool:
        """Waits for its first sample to be due. False if Gestus will not play it."""
        try:
            return self._performance is not None and await self._performance.reached("speech:start") is not None
        except GestusError:
            return False

    async def wait_closed(self) -> None:
        await self._closed.wait()

    async def outcome(self) -> Outcome:
        """Raises `Refused` if the server would not play it."""
        return Outcome("disconnected", "", []) if self._performance is None else await self._performance

    def _add(self, piece: Piece) -> None:
        if not self._closed.is_set() and not self.done and (not self.rate or self._performance is not None):
            self._pieces.append(piece)
            self._changed.set()

    async def _read(self) -> AsyncIterator[Piece]:
        """Frames that have piled up go as one, since a voice may be far ahead of the server's limit on chunks."""
        while self._pieces or not self._closed.is_set():
            await self._changed.wait()
            self._changed.clear()
            pieces, self._pieces = self._pieces, []
            for is_sound, run in groupby(pieces, lambda piece: isinstance(piece, bytes)):
                if is_sound:
                    yield b"".join(piece for piece in run if isinstance(piece, bytes))
                else:
                    for piece in run:
                        yield piece

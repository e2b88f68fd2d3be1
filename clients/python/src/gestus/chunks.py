"""Text and sound that come a little at a time, as the chunks of a line."""

from __future__ import annotations

import asyncio
import base64
import queue
import threading
from collections.abc import AsyncGenerator, AsyncIterable, Generator, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Future
from contextlib import aclosing, closing, nullcontext
from dataclasses import dataclass
from typing import Any, Literal, TypeVar

import numpy as np
from numpy.typing import NDArray

Item = TypeVar("Item")
Chunks = AsyncGenerator[dict[str, object], None]
Samples = bytes | bytearray | memoryview | NDArray[Any]
Timings = Mapping[str, object] | Sequence[object]

_MOST_CHUNK_BYTES = 1 << 16
_END: Any = object()


@dataclass(frozen=True)
class Chunk:
    """A piece of a line of sound: any of its samples, its text and its timings."""

    sound: Samples | None = None
    text: str | None = None
    """Added to the line's text as it is, so it brings its own spaces."""
    timings: Timings | None = None
    """The JSON of a voice service as it came, or {"words": [{"text", "start", "end"}]} in seconds."""
    origin: Literal["chunk", "line"] | None = None
    """Whose first sample the timings count from: by default this chunk's if it has sound, else the line's."""


Piece = Samples | str | Chunk


def _serve(items: Iterator[Item], requests: Iterable[Future[Item]]) -> None:
    with closing(items) if isinstance(items, Generator) else nullcontext():
        for request in requests:
            if request.set_running_or_notify_cancel():
                try:
                    request.set_result(next(items, _END))
                except Exception as error:
                    request.set_exception(error)


async def _items(source: Iterable[Item] | AsyncIterable[Item]) -> AsyncGenerator[Item, None]:
    """A generator is closed when its line ends, so that it can stop whatever feeds it."""
    if isinstance(source, AsyncIterable):
        async with aclosing(source) if isinstance(source, AsyncGenerator) else nullcontext():
            async for item in source:
                yield item
        return
    # A plain iterable may block for good, so it gets a thread that does not keep the program alive.
    requests: queue.SimpleQueue[Future[Item]] = queue.SimpleQueue()
    threading.Thread(target=_serve, args=(iter(source), iter(requests.get, _END)), daemon=True).start()
    try:
        while True:
            request: Future[Item] = Future()
            requests.put(request)
            item = await asyncio.wrap_future(request)
            if item is _END:
                return
            yield item
    finally:
        requests.put(_END)


async def text_chunks(source: Iterable[str | None] | AsyncIterable[str | None]) -> Chunks:
    async with aclosing(_items(source)) as tokens:
        async for token in tokens:
            if not isinstance(token, str | None):
                raise TypeError(f"a stream of text gave a {type(token).__name__}")
            if token:
                yield {"text": token}


def pcm_of(samples: Samples) -> bytes:
    """Bytes are 16-bit little-endian already; an array holds int16, or floats from -1 to 1."""
    if not isinstance(samples, np.ndarray):
        return bytes(memoryview(samples))
    if samples.size != max(samples.shape, default=1):
        raise ValueError(f"sound must be mono, and this array's shape is {samples.shape}")
    if samples.dtype.kind == "f":
        return bytes(np.rint(np.clip(np.nan_to_num(samples), -1, 1) * 32767).astype("<i2").tobytes())
    return bytes(samples.astype("<i2", casting="equiv").tobytes())


def encode_pcm(pcm: bytes) -> str:
    return base64.b64encode(pcm).decode()


async def sound_chunks(source: Iterable[Piece] | AsyncIterable[Piece], rate: int) -> Chunks:
    async with aclosing(_items(source)) as pieces:
        async for piece in pieces:
            if not isinstance(piece, Chunk):
                piece = Chunk(text=piece) if isinstance(piece, str) else Chunk(piece)
            pcm = b"" if piece.sound is None else pcm_of(piece.sound)
            said = {"text": piece.text or None, "timings": piece.timings, "origin": piece.origin}
            chunk: dict[str, object] = {name: value for name, value in said.items() if value is not None}
            if chunk:  # It is kept whole, since its text and timings are of all its sound.
                yield (chunk | {"rate": rate, "pcm": encode_pcm(pcm)}) if pcm else chunk
                continue
            for start in range(0, len(pcm), _MOST_CHUNK_BYTES):
                yield {"rate": rate, "pcm": encode_pcm(pcm[start : start + _MOST_CHUNK_BYTES])}

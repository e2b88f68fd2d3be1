"""Text and sound that come a little at a time, as the chunks of a line."""

from __future__ import annotations

import asyncio
import base64
import queue
import threading
from collections.abc import AsyncGenerator, AsyncIterable, Generator, Iterable, Iterator
from concurrent.futures import Future
from contextlib import aclosing, closing, nullcontext
from typing import Any, TypeVar, Union

import numpy as np
from numpy.typing import NDArray

Item = TypeVar("Item")
Chunks = AsyncGenerator[dict[str, object], None]
Samples = Union[bytes, bytearray, memoryview, NDArray[Any]]  # noqa: UP007 (mypy 1.0 needs Union here)

_MOST_CHUNK_BYTES = 1 << 16
_END: Any = object()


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


async def sound_chunks(source: Iterable[Samples] | AsyncIterable[Samples], rate: int) -> Chunks:
    half_sample = b""
    async with aclosing(_items(source)) as pieces:
        async for piece in pieces:
            pcm = half_sample + pcm_of(piece)
            whole = len(pcm) // 2 * 2
            half_sample = pcm[whole:]
            for start in range(0, whole, _MOST_CHUNK_BYTES):
                yield {"rate": rate, "pcm": encode_pcm(pcm[start : min(start + _MOST_CHUNK_BYTES, whole)])}

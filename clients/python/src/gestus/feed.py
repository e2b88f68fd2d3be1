"""Hands what arrives to any number of readers, none of whom can hold up another."""

from __future__ import annotations

import asyncio
import weakref
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterable
from typing import Generic, TypeVar

from .errors import GestusError

Item = TypeVar("Item")


class Reader(AsyncIterator[Item]):
    """Collects from the moment it is made. Past `limit` unread items it fails, unless it `skips` the oldest."""

    def __init__(self, wants: Callable[[Item], bool], limit: int, skips: bool) -> None:
        self._wants = wants
        self._limit = limit
        self._skips = skips
        self._unread: deque[Item] = deque()
        self._changed = asyncio.Event()
        self._end: BaseException | None = None

    def put(self, item: Item) -> None:
        if self._end is not None or not self._wants(item):
            return
        if len(self._unread) >= self._limit and not self._skips:
            self.close(GestusError(f"more than {self._limit} messages were left unread"))
            return
        if len(self._unread) >= self._limit:
            self._unread.popleft()
        self._unread.append(item)
        self._changed.set()

    def close(self, error: BaseException | None = None) -> None:
        self._end = self._end or error or StopAsyncIteration()
        self._changed.set()

    async def __anext__(self) -> Item:
        while not self._unread:
            if self._end is not None:
                raise self._end
            self._changed.clear()
            await self._changed.wait()
        return self._unread.popleft()


class Feed(Generic[Item]):
    """A reader that nobody holds any more is forgotten."""

    def __init__(self) -> None:
        self._readers: weakref.WeakSet[Reader[Item]] = weakref.WeakSet()
        self._closed = False
        self._error: BaseException | None = None

    def __bool__(self) -> bool:
        return bool(self._readers)

    def read(
        self, wants: Callable[[Item], bool], limit: int, *, skips: bool = False, first: Iterable[Item] = ()
    ) -> Reader[Item]:
        reader = Reader(wants, limit, skips)
        for item in first:
            reader.put(item)
        if self._closed:
            reader.close(self._error)
        self._readers.add(reader)
        return reader

    def put(self, item: Item) -> None:
        for reader in self._readers:
            reader.put(item)

    def close(self, error: BaseException | None = None) -> None:
        self._closed, self._error = True, error
        for reader in self._readers:
            reader.close(error)

"""Sends inputs in order, and follows each to its end.

An input is posted, since only an HTTP answer says which messages are its own and whether it was refused. The chunks of
a line, and interruptions, go over the socket.
"""

from __future__ import annotations

import asyncio
import json
from collections.abc import Coroutine
from contextlib import aclosing
from dataclasses import dataclass, field

from .chunks import Chunks
from .endpoint import Endpoint
from .errors import ConnectionFailed, GestusError, Refused
from .link import Link
from .performance import AsyncPerformance, Moment

_MOST_WAITING = 1000
_MOST_UNFLUSHED_CHUNKS = 64
_PLAYED = ("bml", "say", "audio")


@dataclass(eq=False)
class Input:
    command: dict[str, object]
    character: str
    chunks: Chunks | None = None
    body: bytes = field(init=False)

    def __post_init__(self) -> None:
        self.body = json.dumps(self.command, allow_nan=False).encode()

    @property
    def is_played(self) -> bool:
        return self.command.get("type") in _PLAYED


class Dispatcher:
    def __init__(self, endpoint: Endpoint, link: Link) -> None:
        self._endpoint = endpoint
        self._link = link
        self._waiting: asyncio.Queue[tuple[Input, AsyncPerformance]] = asyncio.Queue()
        self._open: dict[AsyncPerformance, Input] = {}
        self._feeders: set[asyncio.Task[None]] = set()
        self._tasks: set[asyncio.Task[None]] = set()
        self._closed = False
        self._start(self._post_in_order())

    def submit(self, input: Input) -> AsyncPerformance:
        if self._closed:
            raise ConnectionFailed("the client is closed")
        if self._waiting.qsize() >= _MOST_WAITING:
            raise GestusError(f"{_MOST_WAITING} inputs are already waiting to be sent")
        performance = AsyncPerformance(input.character, self._link.send)
        self._open[performance] = input
        self._waiting.put_nowait((input, performance))
        return performance

    def interrupt(self, character: str, at: Moment) -> None:
        """What has been answered is the server's to end."""
        for performance, input in self._open.items():
            if input.is_played and performance._state != "answered":
                performance._interrupt(character, at)
        self._link.send({"type": "interrupt", "character": character, "at": at})

    async def posted(self) -> None:
        """Returns once the server has answered all that was submitted. Lines may still be open."""
        await self._waiting.join()

    async def drain(self) -> None:
        """Returns once the server has all that was submitted."""
        await self.posted()
        if self._feeders:
            await asyncio.wait(self._feeders)
        await self._link.settle()

    async def close(self, error: Exception | None) -> None:
        self._closed = True
        for performance, input in self._open.items():
            if error is not None and performance._state == "waiting":
                performance._finish(error)
            self._give_up(input, performance, ConnectionFailed("the client is closed"))
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)

    def _start(self, work: Coroutine[None, None, None]) -> asyncio.Task[None]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        task.add_done_callback(self._feeders.discard)
        return task

    async def _post_in_order(self) -> None:
        while True:
            input, performance = await self._waiting.get()
            # A request could overtake the socket, and the line after a barge-in would be the one interrupted.
            await self._link.settle()
            if performance.done:
                del self._open[performance]
            else:
                answered = asyncio.Event()
                performance._state = "posted"
                self._start(self._follow(input, performance, answered))
                await answered.wait()
            self._waiting.task_done()

    async def _follow(self, input: Input, performance: AsyncPerformance, answered: asyncio.Event) -> None:
        feeder = None
        query = {"character": input.character, "wait": 1}
        try:
            async with self._endpoint.request("/command", query, input.body) as response:
                performance._state = "answered"
                if response.status == 200 and input.chunks is not None:
                    performance._expect(input.character, str(input.command["block"]))
                    feeder = self._start(self._feed(input, input.chunks, performance))
                    self._feeders.add(feeder)
                answered.set()
                async for message in response.messages():
                    performance._hear(message)
            if response.status != 200:
                raise Refused(response.status, warnings=performance._warnings())
            performance._end(performance._reason_of_blocks())
        except ConnectionFailed as failure:
            self._give_up(input, performance, failure)
        except Exception as error:
            performance._finish(error)
        finally:
            answered.set()
            del self._open[performance]
            if feeder is not None:
                feeder.cancel()

    @staticmethod
    def _give_up(input: Input, performance: AsyncPerformance, failure: ConnectionFailed) -> None:
        if input.is_played:
            performance._end("disconnected")
        else:
            performance._finish(failure)

    async def _feed(self, input: Input, chunks: Chunks, performance: AsyncPerformance) -> None:
        line = {"type": input.command["type"], "character": input.character, "block": input.command["block"]}
        losses = self._link.losses
        try:
            async with aclosing(chunks):
                async for chunk in chunks:
                    if self._link.unflushed >= _MOST_UNFLUSHED_CHUNKS:
                        await self._link.flush()
                    if self._link.losses != losses:
                        break
                    self._link.send({**line, **chunk, "more": True})
        except Exception as error:
            performance.interrupt("word")
            performance._finish(error)
        finally:
            if self._link.losses == losses:
                self._link.send(line)
            else:  # Some of it may be missing.
                performance.interrupt("word")

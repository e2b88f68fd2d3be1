"""One input, from when it is given to its end."""

from __future__ import annotations

import asyncio
import logging
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Generator
from dataclasses import dataclass, field
from typing import Literal

from .bml import SyncPoint
from .feed import Feed
from .messages import Message, Reason, SpeechStop, WarningMessage, describe

_log = logging.getLogger("gestus")

_MOST_KEPT_MESSAGES = 100_000

Moment = Literal["now", "word"]


@dataclass(frozen=True)
class Outcome:
    reason: Reason | Literal["disconnected"]
    """With "disconnected" the connection was lost or closed first, and the server may still be playing it."""
    spoken: str
    """Its text, up to the word at which it was cut."""
    warnings: list[WarningMessage]
    played: float | None = None
    """The seconds of its sound that were heard, if that was cut."""


@dataclass
class _Heard:
    texts: dict[object, str] = field(default_factory=dict)
    """In the order told, by the number of their part, which a pause makes come again."""
    cut: SpeechStop | None = None


class AsyncPerformance:
    """The blocks of one `say`, `bml` or `audio`. Iterate over it for all its messages, from the first."""

    def __init__(self, character: str, send: Callable[[dict[str, object]], None]) -> None:
        self._character = character
        self._send = send
        self._state: Literal["waiting", "posted", "answered"] = "waiting"
        self._late_interruptions: list[tuple[str | None, Moment]] = []
        self._reasons: dict[tuple[str, str], Reason | None] = {}
        self._lines: defaultdict[tuple[str, str], _Heard] = defaultdict(_Heard)
        self._messages: list[Message] = []
        self._feed: Feed[Message] = Feed()
        self._over = asyncio.Event()
        self._result: Outcome | Exception | None = None
        self._is_awaited = False

    @property
    def done(self) -> bool:
        return self._over.is_set()

    async def wait(self) -> Outcome:
        """Waits for its end. Raises `Refused` if the server would not play it, or what its stream raised."""
        self._is_awaited = True
        await self._over.wait()
        if isinstance(self._result, Exception):
            raise self._result
        assert self._result is not None
        return self._result

    def __await__(self) -> Generator[object, None, Outcome]:
        return self.wait().__await__()

    async def reached(self, point: str | SyncPoint) -> float | None:
        """Waits for a point such as "start" or "g1:stroke". Gives its scene time, or None if the end came first."""
        if isinstance(point, SyncPoint) and point.offset:
            raise ValueError(f"nothing reports {point}: wait for {point.name}, or put an event at that time")
        async for message in self:
            if message["type"] == "progress" and str(point) in (message["id"], message["id"].partition(":")[2]):
                return message["time"]
        return None

    def __aiter__(self) -> AsyncIterator[Message]:
        self._is_awaited = True
        return self._feed.read(lambda _: True, _MOST_KEPT_MESSAGES, first=self._messages)

    def interrupt(self, at: Moment = "now") -> None:
        """Ends it early, at once or after the word. If it has not been sent yet, it never is."""
        self._interrupt(None, at)

    def _interrupt(self, only: str | None, at: Moment) -> None:
        if self.done:
            return
        if self._state == "waiting" and only in (None, self._character):
            self._end("interrupted")
        self._late_interruptions.append((only, at))  # For the blocks that are not known yet.
        for (character, block), reason in self._reasons.items():
            if reason is None and only in (None, character):
                self._send({"type": "interrupt", "character": character, "block": block, "at": at})

    def _expect(self, character: str, block: str) -> None:
        if (character, block) in self._reasons:
            return
        self._reasons[character, block] = None
        for only, at in self._late_interruptions:
            if only in (None, character):
                self._send({"type": "interrupt", "character": character, "block": block, "at": at})

    def _hear(self, message: Message) -> None:
        if message["type"] == "prediction":
            self._expect(message["character"], message["block"])
        elif message["type"] == "progress" and "reason" in message:
            self._reasons[message["character"], message["id"].removesuffix(":end")] = message["reason"]
        elif message["type"] == "speech":
            line = self._lines[message["character"], message["id"]]
            line.texts[message.get("part", 0)] = message["text"]
            line.cut = None  # It was only a pause.
        elif message["type"] == "speechWords":
            self._lines[message["character"], message["id"]].texts[object()] = message["text"]
        elif message["type"] == "speechStop":
            self._lines[message["character"], message["id"]].cut = message
        if len(self._messages) < _MOST_KEPT_MESSAGES:
            self._messages.append(message)
        self._feed.put(message)

    def _warnings(self) -> list[WarningMessage]:
        return [message for message in self._messages if message["type"] == "warning"]

    def _reason_of_blocks(self) -> Reason | Literal["disconnected"]:
        for reason in self._reasons.values():
            if reason != "done":
                return reason or "disconnected"
        return "done"

    def _end(self, reason: Reason | Literal["disconnected"]) -> None:
        lines = self._lines.values()
        texts = [text for line in lines for text in ([line.cut["spoken"]] if line.cut else line.texts.values())]
        played = [line.cut["played"] for line in lines if line.cut]
        spoken = " ".join(filter(None, map(str.strip, texts)))
        self._finish(Outcome(reason, spoken, self._warnings(), played[-1] if played else None))

    def _finish(self, result: Outcome | Exception) -> None:
        if self.done:
            return
        if isinstance(result, Outcome):
            for warning in result.warnings:
                _log.warning("%s", describe(warning))
        elif not self._is_awaited:
            _log.error("%s", result)
        self._result = result
        self._over.set()
        self._feed.close(result if isinstance(result, Exception) else None)

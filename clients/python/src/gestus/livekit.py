"""Puts a character on a session of LiveKit Agents. It needs the extra `livekit`."""

from __future__ import annotations

import asyncio
import logging
import time
from collections.abc import AsyncIterable, AsyncIterator
from dataclasses import dataclass
from typing import Any

from livekit import rtc
from livekit.agents import AgentSession, AgentStateChangedEvent, UserStateChangedEvent
from livekit.agents.types import USERDATA_TIMED_TRANSCRIPT, TimedString
from livekit.agents.utils import is_given
from livekit.agents.voice import io

from .agent import AgentCharacter, AgentLine
from .async_client import AsyncClient
from .errors import GestusError
from .performance import Outcome
from .tags import TagFilter

_log = logging.getLogger("gestus")


async def remove_tags(text: AsyncIterable[str]) -> AsyncIterator[str]:
    """For the voice, which should not read tags out: put it first in the session's `tts_text_transforms`."""
    tags = TagFilter()
    async for token in text:
        if spoken := tags.push(token):
            yield spoken
    if rest := tags.flush():
        yield rest


def attach(
    session: AgentSession[Any],
    client: AsyncClient,
    *,
    character: str | None = None,
    silent: bool = False,
    perform: bool | None = None,
) -> None:
    """Has a character perform all that a session says. Call it after `session.start`, which sets up the outputs.

    Gestus's viewers play the sound, in place of the room or the console. With `silent`, those play it and the viewers
    do not.
    """
    performer = AgentCharacter(client, character, silent=silent, perform=perform)
    if not silent:
        session.output.replace_audio_tail(sound := _SoundOutput(performer, None))
    elif session.output.audio is not None:
        session.output.audio = sound = _SoundOutput(performer, session.output.audio)
    else:
        raise ValueError("with `silent` the session plays the voice, but it has no audio output: start it first")
    session.output.transcription = _TextOutput(sound, session.output.transcription)

    def follow_user(event: UserStateChangedEvent) -> None:
        if event.new_state == "speaking":
            performer.set_state("listening")
        else:
            performer.set_state("awaiting" if session.agent_state == "thinking" else "idle")

    def follow_agent(event: AgentStateChangedEvent) -> None:
        if session.user_state != "speaking":
            performer.set_state("awaiting" if event.new_state == "thinking" else "idle")

    def leave(event: object) -> None:
        sound.stop()
        performer.set_paused(False)
        performer.set_state("idle")

    session.on("user_state_changed", follow_user)
    session.on("agent_state_changed", follow_agent)
    session.on("close", leave)


@dataclass(eq=False)
class _Segment:
    """LiveKit sends a segment's sound and its text side by side, and ends each by itself."""

    line: AgentLine
    has_text: bool = False
    text_ended: bool = False
    sound_ended: bool = False

    def close_if_ended(self) -> None:
        if self.sound_ended and (self.text_ended or not self.has_text):
            self.line.close()


class _SoundOutput(io.AudioOutput):
    """With a `player`, the sound goes on to that, which then reports what was played."""

    def __init__(self, character: AgentCharacter, player: io.AudioOutput | None) -> None:
        capabilities = io.AudioOutputCapabilities(pause=True)
        rate = player.sample_rate if player else None
        super().__init__(label="Gestus", capabilities=capabilities, next_in_chain=player, sample_rate=rate)
        self._character = character
        self._segment = _Segment(AgentLine(character))
        self._playing: dict[_Segment, asyncio.Task[None]] = {}

    def add_text(self, text: str) -> None:
        segment = self._segment
        if segment.text_ended or (segment.sound_ended and segment not in self._playing):
            segment = self._next_segment()
        segment.has_text = True
        segment.line.add_text(text)

    def end_text(self) -> None:
        self._segment.text_ended = self._segment.has_text
        self._segment.close_if_ended()

    async def capture_frame(self, frame: rtc.AudioFrame) -> None:
        await super().capture_frame(frame)
        segment = self._next_segment() if self._segment.sound_ended else self._segment
        for word in frame.userdata.get(USERDATA_TIMED_TRANSCRIPT, []):
            if is_given(word.start_time) and word.strip():
                segment.line.add_word(word.strip(), word.start_time, word.end_time if is_given(word.end_time) else None)
        is_first = not segment.line.rate
        segment.line.add_sound(bytes(frame.data), frame.sample_rate, frame.num_channels)
        if is_first:
            self._playing[segment] = asyncio.create_task(self._follow(segment))
        if self.next_in_chain:
            await self.next_in_chain.capture_frame(frame)

    def flush(self) -> None:
        self._end_sound()
        if self.next_in_chain:
            self.next_in_chain.flush()

    def clear_buffer(self) -> None:
        self.stop()
        if self.next_in_chain:
            self.next_in_chain.clear_buffer()

    def stop(self) -> None:
        self._end_sound()
        for segment in self._playing:
            segment.line.interrupt()

    def pause(self) -> None:
        super().pause()
        self._character.set_paused(True)

    def resume(self) -> None:
        super().resume()
        self._character.set_paused(False)

    def _end_sound(self) -> None:
        super().flush()
        self._segment.sound_ended = True
        self._segment.close_if_ended()

    def _next_segment(self) -> _Segment:
        self._segment.line.close()
        self._segment = _Segment(AgentLine(self._character))
        return self._segment

    async def _follow(self, segment: _Segment) -> None:
        """The session waits for good unless each segment is reported, and only once all its sound has come."""
        line = segment.line
        outcome = Outcome("failed", "", [])
        try:
            if await line.started() and not self.next_in_chain:
                self.on_playback_started(created_at=time.time())
            outcome = await line.outcome()
        except GestusError as error:
            _log.error("Gestus did not play a line: %s", error)
        if outcome.reason == "disconnected":
            _log.error("a line was not performed to its end, since Gestus cannot be reached")
        await line.wait_closed()
        del self._playing[segment]
        if self.next_in_chain:
            return
        if outcome.reason == "done":
            self.on_playback_finished(playback_position=line.seconds, interrupted=False)
        else:
            played, heard = outcome.played or 0, outcome.spoken
            self.on_playback_finished(playback_position=played, interrupted=True, synchronized_transcript=heard)


class _TextOutput(io.TextOutput):
    """Gives the character the text with its tags, and the captions the text without."""

    def __init__(self, sound: _SoundOutput, captions: io.TextOutput | None) -> None:
        super().__init__(label="Gestus", next_in_chain=captions)
        self._sound = sound
        self._tags = TagFilter()

    async def capture_text(self, text: str) -> None:
        self._sound.add_text(str(text))
        # What is timed comes from the voice, which got no tags.
        caption = text if isinstance(text, TimedString) else self._tags.push(text)
        if self.next_in_chain is not None and caption:
            await self.next_in_chain.capture_text(caption)

    def flush(self) -> None:
        """What the filter still holds is a tag, or the start of one that was cut."""
        self._sound.end_text()
        self._tags = TagFilter()
        if self.next_in_chain is not None:
            self.next_in_chain.flush()

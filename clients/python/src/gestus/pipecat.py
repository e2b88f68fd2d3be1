"""Puts a character on a Pipecat pipeline. It needs the extra `pipecat`."""

from __future__ import annotations

import asyncio
from collections import deque
from dataclasses import dataclass

from pipecat.frames.frames import (
    AggregatedTextFrame,
    CancelFrame,
    EndFrame,
    Frame,
    InterruptionFrame,
    LLMFullResponseEndFrame,
    LLMFullResponseStartFrame,
    StartFrame,
    SystemFrame,
    TTSAudioRawFrame,
    TTSStoppedFrame,
    TTSTextFrame,
    UserStartedSpeakingFrame,
    UserStoppedSpeakingFrame,
)
from pipecat.processors.frame_processor import FrameDirection, FrameProcessor

from .agent import AgentCharacter, AgentLine
from .async_client import AsyncClient
from .errors import GestusError
from .tags import without_tags

_NANOSECONDS = 1e9


async def remove_tags(text: str, text_type: object) -> str:
    """For the voice, which should not read tags out: `text_transforms=[("*", remove_tags)]`."""
    return without_tags(text)


@dataclass(eq=False)
class _Turn:
    """What the voice makes from one `TTSStartedFrame` to its `TTSStoppedFrame`."""

    line: AgentLine
    interruptible: bool = True
    is_announced: bool | None = None
    """A voice may give its text twice: announced by the sentence, and as it is spoken. What comes first is taken."""
    origin: int | None = None
    """The `pts` of its first sample."""
    is_played: bool | None = None
    """By Gestus; None until its frames are let go."""


class GestusProcessor(FrameProcessor):
    """Goes between the voice and the output transport, and has a character perform all that the voice says.

    Gestus's viewers play the sound, and the transport gets as much silence at the same moment, by which Pipecat knows
    that the bot is speaking and which words were heard. With `silent`, the transport plays it and the viewers do not.
    The transport also plays a line that Gestus cannot.

    The event `on_line_ended(processor, outcome)` gives each line's `gestus.Outcome`.
    """

    def __init__(
        self,
        client: AsyncClient,
        *,
        character: str | None = None,
        silent: bool = False,
        perform: bool | None = None,
        name: str | None = None,
    ) -> None:
        super().__init__(name=name)
        self._character = AgentCharacter(client, character, silent=silent, perform=perform)
        self._turn: _Turn | None = None
        self._playing: dict[_Turn, asyncio.Task[None]] = {}
        self._last_word_pts = 0
        self._held: deque[tuple[Frame, _Turn | None]] = deque()
        self._has_held = asyncio.Event()
        self._releasing: asyncio.Task[None] | None = None
        self._delay = 0
        self._register_event_handler("on_line_ended")

    async def process_frame(self, frame: Frame, direction: FrameDirection) -> None:
        await super().process_frame(frame, direction)
        if isinstance(frame, UserStartedSpeakingFrame):
            self._character.set_state("listening")
        elif isinstance(frame, UserStoppedSpeakingFrame):
            self._character.set_state("awaiting")
        elif isinstance(frame, InterruptionFrame):
            self._interrupt()
        elif isinstance(frame, StartFrame):
            self._releasing = self._releasing or self.create_task(self._release())
        elif isinstance(frame, CancelFrame):
            await self._stop()

        if isinstance(frame, SystemFrame) or direction == FrameDirection.UPSTREAM:
            await self.push_frame(frame, direction)
        else:
            self._held.append((frame, self._perform(frame)))
            self._has_held.set()

    async def cleanup(self) -> None:
        await self._stop()
        await super().cleanup()  # type: ignore[no-untyped-call]

    def _perform(self, frame: Frame) -> _Turn | None:
        """Gives the turn whose start the frame must wait for."""
        if isinstance(frame, TTSAudioRawFrame) and frame.audio:
            return self._add_sound(frame)
        if isinstance(frame, AggregatedTextFrame) and not frame.skip_tts:
            return self._add_text(frame)
        if isinstance(frame, TTSStoppedFrame | EndFrame):
            self._close_turn()
        # A speech-to-speech model's transcript may outlast its line, and must not open the next.
        is_between_replies = isinstance(frame, LLMFullResponseStartFrame | LLMFullResponseEndFrame)
        if is_between_replies and self._turn is not None and not self._turn.line.rate:
            self._close_turn()
        if isinstance(frame, LLMFullResponseEndFrame) and not self._playing:
            self._character.stop_awaiting()
        return None

    def _open_turn(self) -> _Turn:
        if self._turn is None:
            self._turn = _Turn(AgentLine(self._character))
        return self._turn

    def _close_turn(self) -> None:
        if self._turn is not None:
            self._turn.line.close()
            self._turn = None
            self._has_held.set()

    def _origin_of(self, turn: _Turn) -> int:
        """A voice counts its words from when its first sound came, or from the last word before if that is later."""
        if turn.origin is None:
            turn.origin = max(self.get_clock().get_time(), self._last_word_pts)
        return turn.origin

    def _add_sound(self, frame: TTSAudioRawFrame) -> _Turn:
        if self._turn is not None and (self._turn.line.done or self._turn.line.rate not in (0, frame.sample_rate)):
            self._close_turn()
        turn = self._open_turn()
        self._origin_of(turn)
        turn.interruptible &= frame.interruptible
        is_first = not turn.line.rate
        turn.line.add_sound(frame.audio, frame.sample_rate, frame.num_channels)
        if is_first:
            self._playing[turn] = self.create_task(self._follow(turn))
            self._has_held.set()
        return turn

    def _add_text(self, frame: AggregatedTextFrame) -> _Turn | None:
        is_announcement = not isinstance(frame, TTSTextFrame)
        if is_announcement and not frame.will_be_spoken:
            return None
        turn = self._open_turn()
        if turn.is_announced in (None, is_announcement):
            turn.is_announced = is_announcement
            text = frame.raw_text or frame.text  # The first still has its tags.
            turn.line.add_text(text if frame.includes_inter_frame_spaces and not is_announcement else f"{text} ")
        if is_announcement:
            return None
        if frame.pts:
            turn.origin = min(self._origin_of(turn), frame.pts)
            self._last_word_pts = frame.pts
            turn.line.add_word(without_tags(frame.text), (frame.pts - turn.origin) / _NANOSECONDS)
        return turn if turn.origin is not None else None

    def _interrupt(self) -> None:
        for turn in {*self._playing, *filter(None, [self._turn])}:
            if turn.interruptible:
                turn.line.interrupt()
        if self._turn is not None and self._turn.interruptible:
            self._close_turn()
        self._held = deque(held for held in self._held if not held[0].interruptible)
        self._last_word_pts = self._delay = 0
        self._has_held.set()

    async def _follow(self, turn: _Turn) -> None:
        try:
            turn.is_played = await turn.line.started()
            self._has_held.set()
            self._character.stop_awaiting()
            await self._call_event_handler("on_line_ended", await turn.line.outcome())
        except GestusError as error:
            await self.push_error(f"Gestus did not play a line: {error}", exception=error)
        finally:
            del self._playing[turn]
            self._has_held.set()

    def _must_wait(self, frame: Frame, turn: _Turn | None) -> bool:
        if isinstance(frame, EndFrame):
            return bool(self._playing)
        return turn is not None and turn.is_played is None and (turn in self._playing or turn is self._turn)

    async def _release(self) -> None:
        """Lets frames go on in their order, as much later as their line starts."""
        released: _Turn | None = None
        while True:
            while not self._held or self._must_wait(*self._held[0]):
                self._has_held.clear()
                await self._has_held.wait()
            frame, turn = self._held.popleft()
            if turn is not None and turn is not released and turn.origin is not None:
                released, self._delay = turn, self.get_clock().get_time() - turn.origin
            if frame.pts:
                frame.pts += self._delay
            if isinstance(frame, TTSAudioRawFrame) and turn and turn.is_played and not self._character.silent:
                frame.audio = bytes(len(frame.audio))
            await self.push_frame(frame)

    async def _stop(self) -> None:
        self._close_turn()
        for turn, following in list(self._playing.items()):
            turn.line.interrupt()
            await self.cancel_task(following)
        if self._releasing is not None:
            await self.cancel_task(self._releasing)
            self._releasing = None
        self._character.set_state("idle")

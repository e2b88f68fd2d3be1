"""What both clients can tell a character."""

from __future__ import annotations

import secrets
from abc import ABC, abstractmethod
from collections.abc import AsyncIterable, Iterable, Mapping, Sequence
from typing import Generic, Literal, TypeVar

import numpy as np

from .bml import Block
from .chunks import Chunks, Piece, Samples, Timings, encode_pcm, pcm_of, sound_chunks, text_chunks
from .dispatcher import Input
from .messages import Shape

Playing = TypeVar("Playing")
Obeyed = TypeVar("Obeyed")


def _point(position: Sequence[float] | None) -> list[float] | None:
    return None if position is None else [float(value) for value in position]


class Commands(ABC, Generic[Playing, Obeyed]):
    """Inputs act in the order given. Each goes to `character`, else to the client's own, else to "default"."""

    _character: str | None

    @abstractmethod
    def _play(self, input: Input) -> Playing: ...

    @abstractmethod
    def _obey(self, input: Input) -> Obeyed: ...

    def _whom(self, character: str | None) -> str:
        return character if character is not None else self._character or "default"

    def _input(self, character: str | None, chunks: Chunks | None = None, /, **members: object) -> Input:
        if chunks is not None:
            members |= {"block": members.get("block") or f"line-{secrets.token_hex(6)}", "more": True}
        command = {name: value for name, value in members.items() if value is not None}
        return Input(command, self._whom(character), chunks)

    def say(
        self,
        text: str | Iterable[str | None] | AsyncIterable[str | None] | None = None,
        *,
        audio: str | None = None,
        timings: Timings | str | None = None,
        character: str | None = None,
        block: str | None = None,
        target: str | None = None,
        after: str | None = None,
        perform: bool | None = None,
    ) -> Playing:
        """Performs plain text after whatever is playing: whole, or token by token as it comes.

        `audio` is a recording of it: a file of the server's, or what `upload` gave. `after` is the `block` of any
        character to wait for. `perform=False` gives the lips alone.
        """
        members = {"type": "say", "block": block, "target": target, "after": after, "perform": perform}
        if text is None or isinstance(text, str):
            return self._play(self._input(character, text=text, audio=audio, timings=timings, **members))
        if audio is not None or timings is not None:
            raise ValueError("a recording goes with a whole text; `audio()` streams sound and text together")
        return self._play(self._input(character, text_chunks(text), **members))

    def bml(self, xml: str | Block, *, character: str | None = None) -> Playing:
        return self._play(self._input(character, type="bml", xml=str(xml)))

    def audio(
        self,
        sound: Samples | Iterable[Piece] | AsyncIterable[Piece],
        rate: int,
        *,
        text: str | None = None,
        timings: Timings | None = None,
        silent: bool = False,
        character: str | None = None,
        block: str | None = None,
        target: str | None = None,
        after: str | None = None,
        perform: bool | None = None,
    ) -> Playing:
        """Performs mono sound, whole or in pieces: bytes of 16-bit samples, or arrays of int16 or of floats up to 1.

        `text` and `timings` are those of the whole line. A stream may instead give them as they come, in strings and
        `Chunk`s among its sound. With `silent`, you play the sound yourself. The rest is as for `say`.
        """
        members = {"type": "audio", "rate": rate, "silent": silent or None, "text": text, "timings": timings}
        members |= {"block": block, "target": target, "after": after, "perform": perform}
        if not isinstance(sound, bytes | bytearray | memoryview | np.ndarray):
            return self._play(self._input(character, sound_chunks(sound, rate), **members))
        if text is None and timings is None:
            return self._play(self._input(character, sound_chunks([pcm_of(sound)], rate), **members))
        return self._play(self._input(character, pcm=encode_pcm(pcm_of(sound)), **members))

    def command(self, command: Mapping[str, object]) -> Obeyed:
        """Sends any command of the protocol, and waits until it has acted."""
        named = command.get("character")
        return self._obey(Input(dict(command), self._whom(None if named is None else str(named))))

    def set_state(self, state: Literal["idle", "listening", "awaiting"], *, character: str | None = None) -> Obeyed:
        return self._obey(self._input(character, type="state", state=state))

    def set_target(self, name: str, position: Sequence[float]) -> Obeyed:
        return self._obey(self._input(None, type="target", name=name, position=_point(position)))

    def set_prop(
        self,
        name: str,
        position: Sequence[float] | None = None,
        *,
        shape: Shape | None = None,
        size: Sequence[float] | None = None,
        yaw: float | None = None,
        model: str | None = None,
        color: str | None = None,
    ) -> Obeyed:
        """Adds a prop, which needs a `position`, or changes what is given. Moving it takes it out of any hand."""
        pose = {"position": _point(position), "yaw": None if yaw is None else float(yaw)}
        looks = {"shape": shape, "size": _point(size), "model": model, "color": color}
        return self._obey(self._input(None, type="prop", name=name, **pose, **looks))

    def remove_prop(self, name: str) -> Obeyed:
        return self._obey(self._input(None, type="prop", name=name, remove=True))

    def place(
        self, position: Sequence[float] | None = None, *, yaw: float | None = None, character: str | None = None
    ) -> Obeyed:
        """Moves the character on the floor, and turns it by degrees."""
        degrees = None if yaw is None else float(yaw)
        return self._obey(self._input(character, type="place", position=_point(position), yaw=degrees))

    def configure(self, settings: Mapping[str, object], *, character: str | None = None) -> Obeyed:
        """Lays settings over the character's own, as in {"speech": {"voice": "rms"}}."""
        return self._obey(self._input(character, type="set", config=dict(settings)))

    def pause(self, *, character: str | None = None) -> Obeyed:
        return self._obey(self._input(character, type="pause"))

    def resume(self, *, character: str | None = None) -> Obeyed:
        return self._obey(self._input(character, type="resume"))

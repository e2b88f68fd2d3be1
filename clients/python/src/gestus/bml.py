"""Builds BML in which text stays text, whatever it holds."""

from __future__ import annotations

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal
from xml.etree import ElementTree

_NAMESPACE = "http://www.bml-initiative.org/bml/bml-1.0"
_EXTENSIONS = {
    "faceFacs": "http://www.bml-initiative.org/bml/coreextensions-1.0",
    **dict.fromkeys(["animation", "conversation", "emote", "emotion", "event", "interrupt", "reach"], "urn:gestus:1"),
}
_NAME = re.compile(r"[A-Za-z][A-Za-z0-9]*")
# XML cannot hold these, even escaped.
_FORBIDDEN = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")


@dataclass(frozen=True)
class Mark:
    """A sync point among the words of a speech."""

    id: str


@dataclass(frozen=True)
class SyncPoint:
    """A moment of a behavior. Add or subtract seconds to move it."""

    name: str
    offset: float = 0

    def __add__(self, seconds: float) -> SyncPoint:
        return SyncPoint(self.name, self.offset + seconds)

    def __sub__(self, seconds: float) -> SyncPoint:
        return self + -seconds

    def __str__(self) -> str:
        sign = "+" if self.offset > 0 else "-"
        return f"{self.name} {sign} {_decimal(abs(self.offset))}" if self.offset else self.name


@dataclass(frozen=True)
class Behavior:
    """Index it by the name of a sync point or mark: `wave["stroke"]`."""

    id: str

    def __getitem__(self, sync: str) -> SyncPoint:
        return SyncPoint(f"{self.id}:{sync}")


Value = str | float | bool | SyncPoint | Sequence[float] | None


def _decimal(number: float) -> str:
    return f"{number:.6f}".rstrip("0").rstrip(".")


def _legal(text: str) -> str:
    return _FORBIDDEN.sub(" ", text)


def _written(value: Value) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, str | SyncPoint):
        return _legal(str(value))
    if hasattr(value, "__len__"):
        return ",".join(map(_decimal, value))  # type: ignore[arg-type]
    return _decimal(value)  # type: ignore[arg-type]


def _name(keyword: str) -> str:
    name = re.sub("_([a-z])", lambda match: match[1].upper(), keyword)
    if not _NAME.fullmatch(name):
        raise ValueError(f"{keyword!r} cannot name an element or attribute")
    return name


def _attributes(keywords: dict[str, Value]) -> dict[str, str]:
    return {_name(keyword): _written(value) for keyword, value in keywords.items() if value is not None}


class Block:
    """A <bml> block; `str` gives its XML.

    Keywords become attributes: `stroke_start` is written strokeStart, a sequence of numbers is a point in the scene,
    and None is left out. A behavior with no `id` gets one.
    """

    def __init__(
        self, id: str | None = None, *, composition: Literal["MERGE", "APPEND", "REPLACE"] | None = None
    ) -> None:
        self._root = ElementTree.Element(
            "bml", _attributes({"xmlns": _NAMESPACE, "id": id, "composition": composition})
        )

    def __str__(self) -> str:
        return ElementTree.tostring(self._root, encoding="unicode")

    def add(self, kind: str, /, **attributes: Value) -> Behavior:
        """Adds a behavior of any kind."""
        kind = _name(kind)
        given = attributes.pop("id", None)
        id = self._free_id(kind) if given is None else _written(given)
        element = ElementTree.SubElement(
            self._root, kind, _attributes({"xmlns": _EXTENSIONS.get(kind), "id": id, **attributes})
        )
        element.tail = "\n"  # So that a warning's line tells behaviors apart.
        return Behavior(id)

    def speech(self, *pieces: str | Mark, **attributes: Value) -> Behavior:
        behavior = self.add("speech", **attributes)
        text = ElementTree.SubElement(self._root[-1], "text")
        for piece in pieces:
            if isinstance(piece, Mark):
                ElementTree.SubElement(text, "sync", id=_legal(piece.id))
            elif len(text) == 0:
                text.text = (text.text or "") + _legal(piece)
            else:
                text[-1].tail = (text[-1].tail or "") + _legal(piece)
        return behavior

    def gesture(self, lexeme: str, **attributes: Value) -> Behavior:
        return self.add("gesture", lexeme=lexeme, **attributes)

    def pointing(self, target: str | Sequence[float], **attributes: Value) -> Behavior:
        return self.add("pointing", target=target, **attributes)

    def gaze(self, target: str | Sequence[float], **attributes: Value) -> Behavior:
        return self.add("gaze", target=target, **attributes)

    def head(self, lexeme: str, **attributes: Value) -> Behavior:
        return self.add("head", lexeme=lexeme, **attributes)

    def face(self, lexeme: str, **attributes: Value) -> Behavior:
        return self.add("faceLexeme", lexeme=lexeme, **attributes)

    def emote(self, name: str, **attributes: Value) -> Behavior:
        return self.add("emote", name=name, **attributes)

    def emotion(self, name: str, **attributes: Value) -> Behavior:
        return self.add("emotion", name=name, **attributes)

    def animation(self, name: str, **attributes: Value) -> Behavior:
        return self.add("animation", name=name, **attributes)

    def locomotion(self, target: str | Sequence[float], **attributes: Value) -> Behavior:
        return self.add("locomotion", target=target, **attributes)

    def reach(
        self,
        target: str | Sequence[float],
        action: Literal["TOUCH", "PICK_UP", "PUT_DOWN", "GIVE"] = "TOUCH",
        **attributes: Value,
    ) -> Behavior:
        """The target of PUT_DOWN is a place, and that of GIVE a character."""
        return self.add("reach", target=target, action=action, **attributes)

    def posture(
        self,
        stance: str | None = None,
        *,
        seat: str | None = None,
        poses: dict[str, str] | None = None,
        shift: bool = False,
        **attributes: Value,
    ) -> Behavior:
        """`poses` gives the lexeme of each part, as in {"ARMS": "ARMS_CROSSED"}. With `shift`, it stays."""
        behavior = self.add("postureShift" if shift else "posture", **attributes)
        if stance is not None:
            ElementTree.SubElement(self._root[-1], "stance", _attributes({"type": stance, "target": seat}))
        for part, lexeme in (poses or {}).items():
            ElementTree.SubElement(self._root[-1], "pose", _attributes({"part": part, "lexeme": lexeme}))
        return behavior

    def event(self, message: str, **attributes: Value) -> Behavior:
        return self.add("event", message=message, **attributes)

    def wait(self, duration: float, **attributes: Value) -> Behavior:
        return self.add("wait", duration=duration, **attributes)

    def _free_id(self, kind: str) -> str:
        taken = {element.get("id") for element in self._root}
        return next(f"{kind}{n}" for n in range(1, len(taken) + 2) if f"{kind}{n}" not in taken)

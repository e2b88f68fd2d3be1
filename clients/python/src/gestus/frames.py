"""Characters and their frames, as arrays. Units are metres; Y is up, a character faces +Z and its left is +X."""

from __future__ import annotations

import struct
from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from .errors import GestusError
from .messages import CharacterMessage

_HEADER = struct.Struct("<cBHd")
_ROTATION_BYTES = 5
_BYTE_VALUES = 256 ** np.arange(_ROTATION_BYTES, dtype=np.int64)
_COMPONENT_SHIFTS = np.array([2, 14, 26])
# By the component that was left out, where the other three go.
_KEPT_COMPONENTS = np.array([[1, 2, 3], [0, 2, 3], [0, 1, 3], [0, 1, 2]])


@dataclass(frozen=True, eq=False)
class Character:
    name: str
    joints: tuple[str, ...]
    """The VRM humanoid bones, parents first."""
    parents: NDArray[np.int64]
    """An index for each joint; -1 for the hips."""
    offsets: NDArray[np.float32]
    """(joints, 3): the translation from the parent in the T-pose."""
    shapes: tuple[str, ...]

    @staticmethod
    def described_by(message: CharacterMessage) -> Character:
        joints = message["joints"]
        return Character(
            message["character"],
            tuple(joint["name"] for joint in joints),
            np.array([joint["parent"] for joint in joints], dtype=np.int64),
            np.array([joint["offset"] for joint in joints], dtype=np.float32),
            tuple(message["shapes"]),
        )


@dataclass(frozen=True, eq=False)
class Frame:
    character: Character
    time: float
    """On the scene's clock."""
    root: NDArray[np.float32]
    """(3,): the hips in the scene."""
    rotations: NDArray[np.float32]
    """(joints, 4): quaternions x, y, z, w, each local to its parent. Identity is the T-pose."""
    weights: NDArray[np.float32]
    """(shapes,): from 0 to 1."""
    driven: NDArray[np.bool_]
    """(shapes,): False where the server leaves the shape to you; its weight is then 0."""

    def rotation(self, joint: str) -> NDArray[np.float32]:
        rotation: NDArray[np.float32] = self.rotations[self.character.joints.index(joint)]
        return rotation

    def weight(self, shape: str) -> float:
        return float(self.weights[self.character.shapes.index(shape)])

    def positions(self) -> NDArray[np.float32]:
        """(joints, 3): where each joint is in the scene."""
        turns = _matrices(self.rotations)
        places = self.character.offsets.copy()
        for joint, parent in enumerate(self.character.parents):
            if parent < 0:
                places[joint] = self.root
            else:
                places[joint] = places[parent] + turns[parent] @ places[joint]
                turns[joint] = turns[parent] @ turns[joint]
        return places


def _matrices(quaternions: NDArray[np.float32]) -> NDArray[np.float32]:
    x, y, z, w = quaternions.T
    rows = [
        [1 - 2 * (y * y + z * z), 2 * (x * y - z * w), 2 * (x * z + y * w)],
        [2 * (x * y + z * w), 1 - 2 * (x * x + z * z), 2 * (y * z - x * w)],
        [2 * (x * z - y * w), 2 * (y * z + x * w), 1 - 2 * (x * x + y * y)],
    ]
    return np.array(rows, dtype=np.float32).transpose(2, 0, 1)


class _Reader:
    def __init__(self, message: bytes) -> None:
        self._message = message
        self._at = 0

    def take(self, count: int) -> bytes:
        self._at += count
        if self._at > len(self._message):
            raise GestusError("a binary frame is cut short")
        return self._message[self._at - count : self._at]

    def array(self, count: int) -> NDArray[np.uint8]:
        return np.frombuffer(self.take(count), dtype=np.uint8)

    def mask(self, bits: int) -> NDArray[np.bool_]:
        return np.unpackbits(self.array((bits + 7) // 8), count=bits, bitorder="little").astype(np.bool_)


def _read_rotations(reader: _Reader, count: int) -> NDArray[np.float32]:
    rows = np.flatnonzero(reader.mask(count))
    packed = reader.array(len(rows) * _ROTATION_BYTES).reshape(-1, _ROTATION_BYTES) @ _BYTE_VALUES
    kept = ((packed[:, None] >> _COMPONENT_SHIFTS & 4095) - 2047) / (2047 * np.sqrt(2))
    rotations = np.zeros((count, 4), dtype=np.float32)
    rotations[:, 3] = 1
    rotations[rows[:, None], _KEPT_COMPONENTS[packed & 3]] = kept
    rotations[rows, packed & 3] = np.sqrt(np.maximum(0, 1 - (kept * kept).sum(axis=1)))
    return rotations


def _read_frame(reader: _Reader, time: float, characters: Mapping[str, Character]) -> Frame:
    name = reader.take(reader.take(1)[0]).decode(errors="replace")
    if name not in characters:
        raise GestusError(f"a frame came for {name!r}, who was never described")
    character = characters[name]
    root = np.frombuffer(reader.take(12), dtype="<f4").astype(np.float32)
    if not (np.isfinite(time) and np.isfinite(root).all()):
        raise GestusError("a binary frame holds a number that is not finite")
    rotations = _read_rotations(reader, len(character.joints))
    driven = reader.mask(reader.take(1)[0])
    weights = np.zeros(len(driven), dtype=np.float32)
    weights[driven] = reader.array(int(driven.sum())) / 255
    return Frame(character, time, root, rotations, weights, driven)


def decode_frames(message: bytes, characters: Mapping[str, Character]) -> list[Frame]:
    """The frames of one binary message."""
    reader = _Reader(message)
    magic, layout, count, time = _HEADER.unpack(reader.take(_HEADER.size))
    if (magic, layout) != (b"G", 1):
        raise GestusError(f"this client cannot read binary frames of layout {layout}")
    return [_read_frame(reader, time, characters) for _ in range(count)]

"""The engine's own filterbank and table of the IPA, so that training hears what the engine will."""

from __future__ import annotations

import ctypes
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from speak import RATE

FRAME_RATE, BANDS, RANGE_DB = 100, 32, 70  # as in bml/speech/lips/filterbank.h and .c

Floats = NDArray[np.float32]
Labels = NDArray[np.int64]

library = ctypes.CDLL(str(Path(__file__).parents[2] / "build/lips/engine.so"))
library.filterbank_measure.argtypes = [ctypes.c_void_p, ctypes.c_size_t, ctypes.c_int, ctypes.c_void_p]
library.ipa_lookalike.restype = ctypes.c_char_p


def mel_bands(samples: NDArray[np.int16]) -> Floats:
    samples = np.ascontiguousarray(samples, np.int16)
    frames = np.zeros((len(samples) * FRAME_RATE // RATE + 1, BANDS + 1), np.float32)
    count = library.filterbank_measure(samples.ctypes.data, len(samples), RATE, frames.ctypes.data)
    return frames[:count, :BANDS]


def arpabet(name: str) -> str | None:
    """None for a mark that is no sound of its own."""
    if name.isascii() and name.isupper():
        return name
    lookalike = library.ipa_lookalike(name.encode())
    return lookalike and lookalike.decode()

"""Trains the viseme recogniser on the speech that speak.py made, and writes its weights."""

from __future__ import annotations

import argparse
import pickle
import time
from pathlib import Path

import augment
import network
import numpy as np
from engine import Floats, Labels
from label import relabel
from numpy.random import Generator
from speak import Clip

# How often each voice is heard. Those made from whole recordings of people count for most.
SHARES = {
    "kal16": 3,
    "rms": 2,
    "awb": 2,
    "slt": 2,
    "espeak": 1.5,
    "en_US-john-medium": 4,
    "en_US-ljspeech-medium": 3.5,
    "en_GB-cori-high": 1.5,
}
ROWS, FRAMES = 24, 128  # of a batch
TAKES, STEPS_A_POOL = 300, 350


def pool(chance: Generator, voices: dict[str, list[Clip]], count: int) -> tuple[Floats, Labels]:
    shares = np.array([SHARES[voice] for voice in voices])
    chosen = chance.choice(list(voices), count, p=shares / shares.sum())
    bands, labels = zip(*(augment.take(chance, voice, voices[voice]) for voice in chosen), strict=True)
    return np.concatenate(bands), np.concatenate(labels)


def score(layers: list[network.Layer], bands: Floats, labels: Labels) -> str:
    """By frames; and by phonemes, how many of p, b and m stand out from nine tenths of the tongue sounds."""
    lag = network.LAGS - 2
    chances, labels = network.forward(layers, bands[None])[0][0, lag:, lag], labels[:-lag]
    lips, tongue = ([augment.CLASS_OF[name] for name in names] for names in ("PM", "TKNLS"))
    closure = chances[:, lips].sum(1)
    starts = np.flatnonzero(np.diff(labels, prepend=-1))
    peaks = np.maximum.reduceat(closure, starts)[np.isin(labels[starts], lips)]
    middles = closure[(starts[:-1] + starts[1:]) // 2][np.isin(labels[starts[:-1]], tongue)]
    bar, guesses = np.quantile(middles, 0.9), chances.argmax(1)
    return (
        f"{np.mean(guesses == labels):.1%} of frames right, {np.mean(guesses[labels == 0] == 0):.1%} of silent ones; "
        f"{np.mean(peaks > bar):.1%} of p, b and m above {bar:.2f}"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("speech", type=Path)
    parser.add_argument("weights", type=Path)
    parser.add_argument("--steps", type=int, default=7000)
    parser.add_argument("--hold-out", nargs="*", default=[], choices=SHARES, help="voices to score and not to train on")
    arguments = parser.parse_args()
    voices = relabel({voice: pickle.loads((arguments.speech / f"{voice}.pickle").read_bytes()) for voice in SHARES})
    held = {voice: pool(np.random.default_rng(1), {voice: voices.pop(voice)}, 50) for voice in arguments.hold_out}

    chance = np.random.default_rng(0)
    layers = network.create(chance)
    optimiser, losses = network.Optimiser(layers), []
    for step in range(arguments.steps):
        if step % STEPS_A_POOL == 0:
            bands, labels = pool(chance, voices, TAKES)
        loss, gradients = network.gradients(layers, *augment.batch(chance, bands, labels, ROWS, FRAMES), chance)
        optimiser.step(gradients, min((step + 1) / 30, 1, 1.4 * (1 - step / arguments.steps)))
        losses.append(loss)
        if (step + 1) % STEPS_A_POOL == 0:
            print(f"step {step + 1}, {time.process_time():.0f} s: loss {np.mean(losses[-100:]):.3f}", flush=True)
    arguments.weights.write_bytes(network.pack(layers))
    for voice, (bands, labels) in held.items():
        print(f"{voice}: {score(layers, bands, labels)}")


if __name__ == "__main__":
    main()

"""Moves the phonemes of Piper and eSpeak NG to where they are heard. Their own times are often 30 ms out.

Each phoneme is three Gaussian states. They are first fitted to Flite's voices, whose times are exact, and then to the
voice itself, by Viterbi training.
"""

from __future__ import annotations

from collections import defaultdict

import numpy as np
from engine import FRAME_RATE, Floats, Labels, arpabet, mel_bands
from scipy.fft import dct
from speak import RATE, Clip, Phoneme

STATES = 3
REACH = 9  # frames that a boundary may move
MARGIN = 0.1  # seconds of silence put round a clip
PIPER_DELAY, ESPEAK_CLOSURE = 0.02, 0.045
PLAINER = {"AX": "AH", "AXR": "ER", "IX": "IH", "UX": "UW", "DX": "D"}

State = tuple[str, int]


def tidy(voice: str, clip: Clip) -> Clip:
    """In ARPAbet, with "" for the silences, and with the errors that a voice always makes taken out."""
    samples = np.pad(clip[0], round(MARGIN * RATE))
    starts, reached = [("", 0.0)], MARGIN
    for written, start, end in clip[1]:
        name = arpabet(written)
        if name:
            if start + MARGIN > reached + 0.03 and starts[-1][0]:
                starts.append(("", reached))
            early = PIPER_DELAY if "-" in voice else ESPEAK_CLOSURE * (voice == "espeak" and name in ("P", "T", "K"))
            starts.append((PLAINER.get(name, name), max(start + MARGIN - early, starts[-1][1] + 0.005)))
        reached = end + MARGIN
    starts.append(("", max(reached, starts[-1][1] + 0.005)))
    ends = [start for _, start in starts[1:]] + [len(samples) / RATE]
    return samples, [(name, start, end) for (name, start), end in zip(starts, ends, strict=True)]


def cepstra(clip: Clip) -> Floats:
    values = dct(np.maximum(mel_bands(clip[0]), 0.2), norm="ortho")[:, :13]
    values = np.hstack([values, np.gradient(values, axis=0)])
    return (values - values.mean(0)) / values.std(0)


def even_states(phonemes: list[Phoneme], frames: int) -> tuple[list[State], Labels]:
    """Each state, and the frame at which it starts; then the end."""
    states = [(name, i) for name, _, _ in phonemes for i in range(STATES)]
    times = [start + (end - start) * i / STATES for _, start, end in phonemes for i in range(STATES)]
    return states, np.minimum(np.ceil(np.array([*times, 1e3]) * FRAME_RATE), frames).astype(np.int64)


class Model:
    """A mean for each state, and one covariance for all."""

    def __init__(self, clips: list[tuple[Floats, list[State], Labels]], prior: Model | None = None) -> None:
        heard = defaultdict(list)
        for frames, states, bounds in clips:
            for state, first, end in zip(states, bounds, bounds[1:], strict=False):
                heard[state].append(frames[first:end])
        self.means = dict(prior.means) if prior else {}
        residues = []
        for state, runs in heard.items():
            frames = np.concatenate(runs)
            self.means[state] = (frames.sum(0) + 10 * self.means.get(state, 0)) / (len(frames) + 10)
            residues.append(frames - self.means[state])
        self.whiten = np.linalg.cholesky(np.linalg.inv(np.cov(np.concatenate(residues).T)))

    def align(self, frames: Floats, states: list[State], guess: Labels) -> Labels:
        means = np.array([self.means.get(state, np.zeros(frames.shape[1])) for state in states]) @ self.whiten
        costs = (means**2).sum(1)[:, None] / 2 - means @ (frames @ self.whiten).T
        sums = np.pad(costs.cumsum(1), ((0, 0), (1, 0)))
        moves = np.arange(-REACH, REACH + 1)
        places = np.clip(guess[:, None] + moves, 0, len(frames))
        places[0], places[-1] = 0, len(frames)
        score, choices = np.zeros(len(moves)), []
        for i in range(len(states)):
            length = places[i + 1][:, None] - places[i]
            total = score - sums[i, places[i]] + np.where(length < 0, 1e9, np.where(length == 0, 6, 0))
            choices.append(total.argmin(1))
            score = total.min(1) + sums[i, places[i + 1]] + 0.04 * moves**2
        path = [int(score.argmin())]
        for choice in reversed(choices):
            path.append(choice[path[-1]])
        return places[np.arange(len(places)), path[::-1]]


def relabel(spoken: dict[str, list[Clip]]) -> dict[str, list[Clip]]:
    voices = {voice: [tidy(voice, clip) for clip in clips] for voice, clips in spoken.items()}
    guesses = {
        voice: [(frames := cepstra(clip), *even_states(clip[1], len(frames))) for clip in clips]
        for voice, clips in voices.items()
    }
    inexact = [voice for voice in voices if voice == "espeak" or "-" in voice]
    flite = Model([guess for voice in voices if voice not in inexact for guess in guesses[voice]])
    for voice in inexact:
        found = guesses[voice]
        for turn in range(4):
            model = Model(found, flite) if turn > 0 else flite
            found = [(frames, states, model.align(frames, states, guess)) for frames, states, guess in guesses[voice]]
        for (_, phonemes), (_, _, bounds) in zip(voices[voice], found, strict=True):
            times = np.maximum(bounds[::STATES] - 0.5, 0) / FRAME_RATE
            phonemes[:] = [(name, times[i], times[i + 1]) for i, (name, _, _) in enumerate(phonemes)]
    return voices

"""Makes many speakers, rooms and microphones out of a few voices, and puts breaths and coughs in their pauses."""

from __future__ import annotations

import numpy as np
from engine import BANDS, FRAME_RATE, RANGE_DB, Floats, Labels, mel_bands
from numpy.random import Generator
from scipy.fft import irfft, next_fast_len, rfft, rfftfreq
from speak import RATE, Clip, Phoneme

# The network's outputs, in the order of HEARD_SOUNDS in bml/speech/lips/recogniser.c. The first is silence.
CLASSES = (
    ", P B, M, F V, TH DH, T D, K G, N NG, L, S Z, SH ZH CH JH, R, W, HH, AA, AE, AH, AO, EH, ER, IH, IY Y, UH, UW"
)
CLASS_OF = {name: i for i, names in enumerate(CLASSES.split(",")) for name in names.split() or [""]}
CLASS_COUNT = max(CLASS_OF.values()) + 1
DIPHTHONGS = {"AY": ("AA", "IH"), "AW": ("AA", "UH"), "EY": ("EH", "IY"), "OW": ("AO", "UH"), "OY": ("AO", "IY")}

WOMEN = ("slt", "en_US-ljspeech-medium", "en_GB-cori-high")


def between(chance: Generator, low: float, high: float) -> float:
    """As likely in each octave."""
    return float(np.exp(chance.uniform(np.log(low), np.log(high))))


def amplitude(decibels: float) -> float:
    return float(10 ** (decibels / 20))


def level(sound: Floats) -> float:
    return float(np.sqrt(np.mean(sound**2))) + 1e-9


def white(chance: Generator, count: int) -> Floats:
    return chance.standard_normal(count, np.float32)


def colour(chance: Generator, hertz: Floats, spread: float, tilt: float) -> Floats:
    """A smooth random frequency response, with a slope in decibels an octave."""
    knots = 700 * np.expm1(np.linspace(0.05, 2.52, chance.integers(4, 12)))
    decibels = chance.normal(0, spread, len(knots)) + tilt * np.log2(knots / 1000)
    return np.exp(np.interp(hertz, knots, decibels * 0.115).astype(np.float32))


def resonate(chance: Generator, source: Floats) -> Floats:
    """As through an open throat; or, one time in three, plain noise."""
    size = next_fast_len(len(source), True)
    hertz = rfftfreq(size, 1 / RATE).astype(np.float32)
    response = colour(chance, hertz, chance.uniform(0, 4), chance.uniform(-5, 0.5))
    if chance.random() < 0.67:
        peaks = [(350, 900), (1100, 1900), (2200, 3000), (3300, 4600)]
        response *= 0.15 + sum(
            chance.uniform(0.2, 1) / (1 + ((hertz - chance.uniform(*peak)) / chance.uniform(80, 350)) ** 2)
            for peak in peaks
        )
    if chance.random() < 0.4:
        response /= (1 + (hertz / between(chance, 900, 5000)) ** 4) * (
            1 + (between(chance, 80, 600) / (hertz + 1)) ** 2
        )
    sound = irfft(rfft(source, size) * response, size)[: len(source)]
    return sound / level(sound)


def breath(chance: Generator) -> Floats:
    count = int(RATE * between(chance, 0.15, 0.8))
    swell = np.sin(np.pi * np.linspace(0, 0.999, count) ** between(chance, 0.5, 2)) ** between(chance, 0.15, 2)
    return resonate(chance, white(chance, count)) * swell * amplitude(chance.uniform(-32, 2))


def cough(chance: Generator) -> Floats:
    bursts = []
    for _ in range(chance.choice([1, 1, 2, 3])):
        time = np.arange(int(RATE * chance.uniform(0.15, 0.4))) / RATE
        source = white(chance, len(time))
        if chance.random() < 0.4:  # The folds rattle, at no steady pitch.
            pulses = np.cumsum(RATE / between(chance, 150, 400) * chance.uniform(0.7, 1.3, 300)).astype(int)
            source[pulses[pulses < len(time)]] += chance.uniform(3, 14)
        shape = np.minimum(time / between(chance, 0.002, 0.03), 1) * np.exp(-time / between(chance, 0.04, 0.25))
        bursts.append(resonate(chance, source) * shape * np.minimum((time[-1] - time) / 0.03, 1))
    return np.concatenate(bursts) * amplitude(chance.uniform(-8, 12))


def click(chance: Generator) -> Floats:
    fall = np.exp(-np.arange(RATE // 20) / (RATE * between(chance, 0.001, 0.012)))
    return resonate(chance, white(chance, len(fall))) * fall * amplitude(chance.uniform(-20, 10))


def note(chance: Generator) -> Clip:
    """The voices never hold a pitch, but singers and test tones do."""
    time = np.arange(int(RATE * between(chance, 0.2, 1.5))) / RATE
    phase = 2 * np.pi * between(chance, 130, 1100) * time
    fall = chance.choice([0, 0, chance.uniform(0.3, 0.9)])
    sound = sum(fall**i * np.sin((i + 1) * phase) for i in range(6 if fall else 1))
    if chance.random() < 0.4:
        sound *= 1 - chance.uniform(0.1, 0.5) * (1 + np.cos(2 * np.pi * chance.uniform(2, 6) * time))
    return (sound / np.abs(sound).max() * 2e4).astype(np.int16), [("AA", 0, time[-1])]


def pause(chance: Generator) -> Floats:
    def silence(longest: float) -> Floats:
        return np.zeros(int(RATE * longest * chance.random() ** 2), np.float32)

    if chance.random() < 0.35:
        return silence(0.8)
    return np.concatenate([silence(0.4), chance.choice([breath, breath, cough, cough, click])(chance), silence(0.3)])


def room(chance: Generator) -> Floats:
    seconds = between(chance, 0.1, 0.7)
    time = np.arange(int(RATE * seconds * 0.7), dtype=np.float32) / RATE
    echo = white(chance, len(time)) * np.exp(-6.9 * time / seconds) * (time > chance.uniform(0.002, 0.012))
    echo *= amplitude(-chance.uniform(2, 22)) / np.linalg.norm(echo)
    echo[0] = 1
    return echo


def record(chance: Generator, sound: Floats, speed: float) -> Floats:
    """Plays it `speed` times as fast, which moves pitch and formants, in a room and through a microphone."""
    size = next_fast_len(int(len(sound) / speed) + 1, True)
    spectrum = rfft(sound, 2 * round(size * speed / 2))[: size // 2 + 1]
    spectrum = np.pad(spectrum, (0, size // 2 + 1 - len(spectrum)))
    hertz = rfftfreq(size, 1 / RATE).astype(np.float32)
    if chance.random() < 0.45:
        spectrum *= rfft(room(chance), size)
    spectrum *= colour(chance, hertz, chance.uniform(0, 5), chance.normal(0, 1.3))
    if chance.random() < 0.85:
        noise = white(chance, 2 * len(hertz)).view(np.complex64) * colour(chance, hertz, 4, chance.uniform(-7, 0.5))
        if chance.random() < 0.2:
            mains = np.round(chance.choice([50, 60]) * np.arange(1, 8) * size / RATE).astype(int)
            noise[mains] += np.linalg.norm(noise) * chance.random(7) ** 3 * between(chance, 0.2, 5) / np.arange(1, 8)
        spectrum += noise * (
            amplitude(-chance.triangular(5, 35, 55)) * np.linalg.norm(spectrum) / np.linalg.norm(noise)
        )
    low, high = (between(chance, 100, 350), between(chance, 3300, 7500)) if chance.random() < 0.2 else (40, 9000)
    spectrum /= (1 + (low / (hertz + 1)) ** 4) * (1 + np.minimum(hertz / high, 1.6) ** 32)
    return irfft(spectrum, size)


def frame_labels(phonemes: list[Phoneme], count: int) -> Labels:
    labels = np.zeros(count, np.int64)
    for i, (name, start, end) in enumerate(phonemes):
        if name == "HH" and (i == 0 or not phonemes[i - 1][0]):  # After a pause, it is a breath.
            continue
        first, last = DIPHTHONGS.get(name, (name, name))
        a, b, c = (int(np.ceil(time * FRAME_RATE)) for time in (start, start + 0.62 * (end - start), end))
        labels[a:b], labels[b:c] = CLASS_OF[first], CLASS_OF[last]
    return labels


def take(chance: Generator, voice: str, clips: list[Clip]) -> tuple[Floats, Labels]:
    """Two sentences and their pauses, as the engine would hear them."""
    speed = between(chance, 0.8, 1.15) if voice in WOMEN else between(chance, 0.88, 1.28)
    pieces, phonemes, is_note = [], [], chance.random() < 0.04
    for _ in range(2):
        samples, said = note(chance) if is_note else clips[chance.integers(len(clips))]
        pieces.append(pause(chance))
        at = sum(map(len, pieces)) / RATE
        phonemes += [(name, (at + start) / speed, (at + end) / speed) for name, start, end in said]
        speech = samples.astype(np.float32)
        pieces.append(speech * (amplitude(chance.normal(0, 3)) / level(speech)))
    sound = record(chance, np.concatenate([*pieces, np.zeros(RATE // 5)]).astype(np.float32), speed)
    sound *= 32767 * amplitude(chance.triangular(-48, -6, 6)) / np.abs(sound).max()
    bands = mel_bands(np.clip(np.round(sound), -32767, 32767).astype(np.int16))
    return bands, frame_labels(phonemes, len(bands))


def smooth_noise(chance: Generator, rows: int, frames: int, knots: tuple[int, int]) -> Floats:
    def spread(count: int, size: int) -> Floats:
        return np.maximum(1 - np.abs(np.linspace(0, count - 1, size)[:, None] - np.arange(count)), 0).astype(np.float32)

    return spread(knots[0], frames) @ chance.standard_normal((rows, *knots), np.float32) @ spread(knots[1], BANDS).T


def batch(chance: Generator, bands: Floats, labels: Labels, rows: int, frames: int) -> tuple[Floats, Labels]:
    """Excerpts, each with a pace, vocal tract and contrast of its own. These changes cost far less than a new take."""
    pace = np.exp(
        chance.uniform(-0.18, 0.22, (rows, 1)) + 0.15 * smooth_noise(chance, rows, frames, (frames // 8, 2))[..., 0]
    )
    at = chance.uniform(0, len(bands) - 3 * frames, (rows, 1)) + pace.cumsum(1)
    nearest = np.round(at).astype(int)
    excerpt = bands[nearest]

    moved = np.arange(BANDS) + 0.55 * smooth_noise(chance, rows, 1, (1, 5)) * np.minimum(np.arange(BANDS) / 5, 1)
    excerpt = excerpt @ np.maximum(1 - np.abs(moved.clip(0, BANDS - 1) - np.arange(BANDS)[:, None]), 0).astype(
        np.float32
    )

    heard = np.minimum(8 * excerpt, 1)  # Digital silence stays as it is.
    mean = excerpt.mean(2, keepdims=True)
    change = (excerpt - mean) * chance.uniform(-0.2, 0.2, (rows, 1, 1)).astype(np.float32)
    change += (mean - 0.6) * chance.uniform(-0.2, 0.2, (rows, 1, 1)).astype(np.float32)
    decibels = 2 * smooth_noise(chance, rows, 1, (1, 10)) + 2.2 * smooth_noise(chance, rows, frames, (frames // 6, 7))
    excerpt += heard * (change + decibels / RANGE_DB)

    for row in np.flatnonzero(chance.random(rows) < 0.5):  # No few bands may be relied on.
        first, width = chance.integers(0, BANDS - 6), chance.integers(2, 6)
        ends = excerpt[row, :, [first, first + width + 1]]
        excerpt[row, :, first : first + width + 2] = np.linspace(ends[0], ends[1], width + 2, axis=1)
    return excerpt, labels[nearest]

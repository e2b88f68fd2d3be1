"""The network of bml/speech/lips/network.c, with its gradients: causal, dilated convolutions with residual links."""

from __future__ import annotations

import numpy as np
from augment import CLASS_COUNT, CLASS_OF
from engine import BANDS, Floats, Labels
from numpy.random import Generator

WIDTH, FIRST_TAPS, TAPS, DILATIONS = 96, 5, 3, (1, 2, 4, 8)
LAGS = 8  # With each frame it names the sound of that frame, and of the seven before it.
INPUT_MIDDLE, INPUT_SCALE = 0.5, 4
DROPOUT = 0.08

# These sound alike and look different, so a mistake among them counts for more.
IMPORTANCE = np.ones(CLASS_COUNT, np.float32)
IMPORTANCE[[CLASS_OF[name] for name in ("P", "M", "F", "TH", "T", "K", "N")]] = 1.8

Layer = tuple[Floats, Floats]  # weights, from inputs to outputs; biases


def create(chance: Generator) -> list[Layer]:
    sizes = [
        (FIRST_TAPS * BANDS, WIDTH, 1.4),
        *[(TAPS * WIDTH, WIDTH, 0.6)] * len(DILATIONS),
        (WIDTH, LAGS * CLASS_COUNT, 0.1),
    ]
    return [
        (chance.normal(0, gain / inputs**0.5, (inputs, outputs)).astype(np.float32), np.zeros(outputs, np.float32))
        for inputs, outputs, gain in sizes
    ]


def gather(values: Floats, taps: int, dilation: int) -> Floats:
    """Each frame beside earlier ones, the latest first."""
    rows, frames, width = values.shape
    gathered = np.zeros((rows, frames, taps, width), np.float32)
    for tap in range(taps):
        gathered[:, tap * dilation :, tap] = values[:, : frames - tap * dilation]
    return gathered.reshape(rows * frames, -1)


def forward(layers: list[Layer], bands: Floats, chance: Generator | None = None) -> tuple[Floats, list[Layer]]:
    """The chance of each class, by row, frame and lag; and each layer's input and slope. `chance` turns dropout on."""
    values, trace = (bands - INPUT_MIDDLE) * INPUT_SCALE, []
    rows, frames, _ = bands.shape
    for i, (weights, biases) in enumerate(layers[:-1]):
        inputs = gather(values, TAPS, DILATIONS[i - 1]) if i > 0 else gather(values, FIRST_TAPS, 1)
        sums = (inputs @ weights).reshape(rows, frames, WIDTH)
        sums += biases
        slope = (sums > 0).astype(np.float32)
        if chance:
            slope *= (chance.random((rows, 1, WIDTH)) > DROPOUT) / np.float32(1 - DROPOUT)
        sums *= slope
        values = values + sums if i > 0 else sums
        trace.append((inputs, slope))
    inputs = values.reshape(-1, WIDTH)
    odds = np.exp(np.clip(inputs @ layers[-1][0] + layers[-1][1], -40, 40)).reshape(-1, CLASS_COUNT)
    odds /= (odds @ np.ones(CLASS_COUNT, np.float32))[:, None]
    return odds.reshape(rows, frames, LAGS, CLASS_COUNT), [*trace, (inputs, inputs)]


def gradients(layers: list[Layer], bands: Floats, labels: Labels, chance: Generator) -> tuple[float, list[Layer]]:
    """Of the cross-entropy, with smoothed labels."""
    rows, frames, _ = bands.shape
    error, trace = forward(layers, bands, chance)
    wanted = labels[:, np.maximum(np.arange(frames)[:, None] - np.arange(LAGS), 0)]
    right = np.arange(wanted.size) * CLASS_COUNT + wanted.ravel()
    loss = float(-np.log(error.ravel()[right] + 1e-9).mean())
    error -= 0.03 / CLASS_COUNT
    error.ravel()[right] -= 0.97
    error *= IMPORTANCE[wanted][..., None]
    error = error.reshape(rows * frames, -1)
    found = [(trace[-1][0].T @ error, error.sum(0))]
    back = (error @ layers[-1][0].T).reshape(rows, frames, WIDTH)
    for i in reversed(range(len(layers) - 1)):
        inputs, slope = trace[i]
        error = (back * slope).reshape(-1, WIDTH)
        found.append((inputs.T @ error, error.sum(0)))
        if i > 0:
            taps = (error @ layers[i][0].T).reshape(rows, frames, TAPS, WIDTH)
            for tap in range(TAPS):
                back[:, : frames - tap * DILATIONS[i - 1]] += taps[:, tap * DILATIONS[i - 1] :, tap]
    return loss, found[::-1]


def orthogonalise(matrix: Floats) -> Floats:
    """Nearly, by the Newton-Schulz steps of the Muon optimiser."""
    matrix = matrix / (np.linalg.norm(matrix) + 1e-12)
    for _ in range(5):
        gram = matrix.T @ matrix
        matrix = 3.4445 * matrix + matrix @ (-4.775 * gram + 2.0315 * gram @ gram)
    return matrix


class Optimiser:
    """Muon for the hidden layers' weights, and Adam for the rest."""

    def __init__(self, layers: list[Layer]) -> None:
        self.values = [array for layer in layers for array in layer]
        self.means = [np.zeros_like(array) for array in self.values]
        self.squares = [np.zeros_like(array) for array in self.values]
        self.steps = 0

    def step(self, found: list[Layer], pace: float) -> None:
        self.steps += 1
        for i, gradient in enumerate(array for layer in found for array in layer):
            value, mean, square = self.values[i], self.means[i], self.squares[i]
            mean += 0.1 * (gradient - mean)
            if value.ndim == 2 and i < len(self.values) - 2:
                value -= 0.02 * pace * (orthogonalise(0.9 * mean + 0.1 * gradient) + 0.04 * value)
            else:
                square += 0.01 * (gradient**2 - square)
                value -= 0.003 * pace * mean / (np.sqrt(square / (1 - 0.99**self.steps)) + 1e-6)


def pack(layers: list[Layer]) -> bytes:
    """As the struct Weights: for each output its 8-bit weights, then their scale and its bias."""
    packed = b""
    for weights, biases in layers:
        for column, bias in zip(weights.T, biases, strict=True):
            scale = np.abs(column).max() / 127
            packed += np.round(column / scale).astype(np.int8).tobytes() + np.array([scale, bias], "<f4").tobytes()
    return packed

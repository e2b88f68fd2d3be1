"""Has the built-in voices say random sentences, and keeps the sound with its phonemes.

Usage: speak.py GESTUS FOLDER
"""

from __future__ import annotations

import ctypes
import json
import pickle
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from scipy.io import wavfile
from scipy.signal import resample_poly

RATE = 16000

Phoneme = tuple[str, float, float]  # ARPAbet or IPA, start, end
Clip = tuple[NDArray[np.int16], list[Phoneme]]

# Sentences for each voice; one lasts about 3 s. The neural voices are the most lifelike, and the slowest.
SENTENCES = {
    "kal16": 400,
    "rms": 240,
    "awb": 240,
    "slt": 240,
    "espeak": 400,
    "en_US-john-medium": 320,
    "en_US-ljspeech-medium": 280,
    "en_GB-cori-high": 40,
}

ESPEAK_LANGUAGES = "en-us en-us en-us en en-gb-scotland de es fr it"
ESPEAK_VARIANTS = (
    "m1 m2 m3 m4 m5 m6 m7 f1 f2 f3 f4 f5 klatt klatt2 klatt3 klatt4 adam Annie Andy belinda benjamin "
    "caleb david edward grandma grandpa linda max Michael paul quincy steph travis zac"
)

ONSETS = "b b b p p p m m m m t t d d n n n k g l l r s f v w h y z th sh ch j br bl pr pl tr dr gr cl fl sp st sm"
VOWELS = "a a e e i o o u u ee oo ay oa ow igh oy aw ar er or"
CODAS = "- " * 12 + "b b p p m m m t d n n n ck g ll ss z f th sh ng nd nt mp st ps ms"
WORDS = re.findall(r"[a-z']+", (Path(__file__).parents[2] / "tests/bench/sentences.txt").read_text().lower())


def pick(chance: random.Random, choices: str) -> str:
    """A dash stands for nothing."""
    return chance.choice(choices.split()).strip("-")


def invent_word(chance: random.Random) -> str:
    """Invented words put each consonant beside each vowel, which a short list of real ones does not."""
    syllables = [pick(chance, ONSETS) + pick(chance, VOWELS) for _ in range(chance.choice([1, 1, 2, 2]))]
    return chance.choice(["", "", "", "a"]) + "".join(syllables) + pick(chance, CODAS)


def invent_sentence(chance: random.Random) -> str:
    words = [
        invent_word(chance) if chance.random() < 0.3 else chance.choice(WORDS) for _ in range(chance.randint(6, 13))
    ]
    if chance.random() < 0.3:
        words[chance.randint(1, 4)] += ","
    return " ".join(words).capitalize() + chance.choice("...?!")


def to_rate(samples: NDArray[np.int16], rate: int) -> NDArray[np.int16]:
    return np.clip(resample_poly(samples.astype(np.float32), RATE, rate), -32767, 32767).astype(np.int16)


def render(gestus: str, voice: str, count: int, chance: random.Random) -> list[Clip]:
    with tempfile.TemporaryDirectory() as name:
        blocks = [Path(name, f"{i}.xml") for i in range(count)]
        for block in blocks:
            # Piper changes its pitch by resampling, which is done to every voice later.
            pitch = 0 if "-" in voice else chance.randint(-25, 45)
            block.write_text(
                f'<bml id="b{block.stem}" composition="APPEND"><speech id="s" voice="{voice}" perform="false"><text>'
                f'<prosody rate="{chance.randint(85, 120)}%" pitch="{pitch:+}%">{invent_sentence(chance)}</prosody>'
                '</text></speech><wait id="w" start="s:end" duration="0.1"/></bml>'
            )
        sound, config = Path(name, "sound.wav"), Path(name, "config.json")
        config.write_text('{"version": 1, "server": {"voiceTimeout": 600, "voiceWorkers": 1}}')
        command = [gestus, "render", *map(str, blocks), "--still", "--strict", "--fps", "1", "--wav", str(sound)]
        command += ["--config", str(config)]
        messages = map(json.loads, subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout.splitlines())
        rate, samples = wavfile.read(sound)
    clips = []
    for speech in (message for message in messages if message["type"] == "speech"):
        phonemes = [(each["name"], each["start"], each["end"]) for each in speech["phonemes"]]
        first, length = round(speech["time"] * rate), round((phonemes[-1][2] + 0.1) * rate)
        clips.append((to_rate(samples[first : first + length], rate), phonemes))
    return clips


class EspeakEvent(ctypes.Structure):
    _fields_ = [
        *((name, ctypes.c_int) for name in ("type", "message", "character", "length", "milliseconds", "sample")),
        ("user_data", ctypes.c_void_p),
        ("name", ctypes.c_char * 8),
    ]


def espeak(count: int, chance: random.Random) -> list[Clip]:
    """Through the library, since Gestus has no setting for its variants."""
    synchronous, events_in_ipa, phoneme_event, rate_parameter, pitch_parameter, utf8 = 2, 3, 7, 1, 3, 1
    library = ctypes.CDLL("libespeak-ng.so.1")
    rate = library.espeak_Initialize(synchronous, 0, None, events_in_ipa)
    sound, starts, clips = bytearray(), [], []

    @ctypes.CFUNCTYPE(ctypes.c_int, ctypes.c_void_p, ctypes.c_int, ctypes.POINTER(EspeakEvent))
    def take(samples: int, length: int, events: ctypes._Pointer[EspeakEvent]) -> int:
        sound.extend(ctypes.string_at(samples, 2 * length) if samples else b"")
        for event in events:
            if event.type == 0:
                break
            if event.type == phoneme_event:
                starts.append((event.name.decode(errors="ignore"), event.milliseconds / 1000))
        return 0

    library.espeak_SetSynthCallback(take)
    for _ in range(count):
        library.espeak_SetVoiceByName(f"{pick(chance, ESPEAK_LANGUAGES)}+{pick(chance, ESPEAK_VARIANTS)}".encode())
        library.espeak_SetParameter(rate_parameter, chance.randint(140, 200), 0)
        library.espeak_SetParameter(pitch_parameter, chance.randint(25, 75), 0)
        text = invent_sentence(chance).encode()
        sound.clear()
        starts.clear()
        library.espeak_Synth(text, ctypes.c_size_t(len(text) + 1), 0, 1, 0, utf8, None, None)
        ends = [start for _, start in starts[1:]] + [len(sound) / 2 / rate]
        phonemes = [(name, start, end) for (name, start), end in zip(starts, ends, strict=True) if name]
        clips.append((to_rate(np.frombuffer(bytes(sound) + bytes(rate // 10 * 2), np.int16), rate), phonemes))
    return clips


def main(gestus: str, folder: Path) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    for voice, count in SENTENCES.items():
        path = folder / f"{voice}.pickle"
        if path.exists():
            continue
        chance = random.Random(voice)
        if voice == "espeak":
            clips = espeak(count, chance)
        else:
            clips = [clip for _ in range(count // 40) for clip in render(gestus, voice, 40, chance)]
        path.write_bytes(pickle.dumps(clips))
        print(f"{voice}: {sum(len(samples) for samples, _ in clips) / RATE / 60:.1f} minutes", flush=True)


if __name__ == "__main__":
    main(sys.argv[1], Path(sys.argv[2]))

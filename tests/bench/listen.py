"""Has Whisper transcribe what each voice says, and prints its word error rate: listen.py VOICE..."""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path
from xml.sax.saxutils import escape

import jiwer
import numpy as np
import torch
from scipy.io import wavfile
from scipy.signal import resample_poly
from transformers import WhisperForConditionalGeneration, WhisperProcessor

HERE = Path(__file__).parent
MODEL = os.environ.get("WHISPER", "openai/whisper-base")
WHISPER_RATE = 16000

# Whisper takes as long for one sentence as for the half minute that it hears at a time.
SENTENCES_A_TAKE = 5


def join_takes(sentences: list[str]) -> list[str]:
    return [" ".join(sentences[at : at + SENTENCES_A_TAKE]) for at in range(0, len(sentences), SENTENCES_A_TAKE)]


def speak(voice: str, takes: list[str]) -> list[np.ndarray]:
    with tempfile.TemporaryDirectory() as folder:
        blocks, wav = [Path(folder, f"{i}.xml") for i in range(len(takes))], Path(folder, "all.wav")
        for i, (path, text) in enumerate(zip(blocks, takes, strict=True)):
            speech = f'<speech id="s" voice="{voice}" start="0.5"><text>{escape(text)}</text></speech>'
            path.write_text(f'<bml id="b{i}" composition="APPEND">{speech}</bml>', encoding="utf-8")
        config = Path(folder, "config.json")
        config.write_text('{"version": 1, "server": {"voiceTimeout": 300}}')
        command = [os.environ.get("GESTUS", "build/gestus"), "render", *blocks, "--fps", "1", "--wav", wav]
        output = subprocess.run([*command, "--config", config], check=True, stdout=subprocess.PIPE).stdout
        rate, samples = wavfile.read(wav)
    messages = [json.loads(line) for line in output.splitlines()]
    for message in messages:
        if message["type"] == "warning":
            sys.exit(f"{voice}: {message['message']}")
    times = {message["id"]: message["time"] for message in messages if message["type"] == "progress"}
    sound = resample_poly(samples / 32768, WHISPER_RATE, rate)
    ends = [(times[f"b{i}:s:start"] - 0.3, times[f"b{i}:s:end"] + 0.3) for i in range(len(takes))]
    return [sound[int(start * WHISPER_RATE) : int(end * WHISPER_RATE)] for start, end in ends]


def main() -> None:
    torch.set_num_threads(1)
    processor = WhisperProcessor.from_pretrained(MODEL)
    model = WhisperForConditionalGeneration.from_pretrained(MODEL)
    normalise = processor.tokenizer.normalize
    sentences = (HERE / "sentences.txt").read_text(encoding="utf-8").splitlines()
    readings = [line.split("\t") for line in (HERE / "readings.tsv").read_text(encoding="utf-8").splitlines()]
    sets = {"sentences": [[sentence, sentence] for sentence in sentences], "readings": readings}
    print(f"Word error rate, as {MODEL} hears it:")
    for voice in sys.argv[1:]:
        for name in os.environ.get("SETS", " ".join(sets)).split():
            written, meant = (join_takes(list(column)) for column in zip(*sets[name], strict=True))
            inputs = processor(
                speak(voice, written), sampling_rate=WHISPER_RATE, return_tensors="pt", return_attention_mask=True
            )
            heard = processor.batch_decode(model.generate(**inputs, language="en"), skip_special_tokens=True)
            result = jiwer.process_words([normalise(text) for text in meant], [normalise(text) for text in heard])
            words = sum(map(len, result.references))
            print(f"  {voice:24}{name:10}{100 * result.wer:5.1f}% of {words} words", flush=True)
            for said, got, chunks in zip(result.references, result.hypotheses, result.alignments, strict=True):
                for chunk in (chunk for chunk in chunks if chunk.type != "equal"):
                    pair = said[chunk.ref_start_idx : chunk.ref_end_idx], got[chunk.hyp_start_idx : chunk.hyp_end_idx]
                    print('    "{}" was heard as "{}"'.format(*map(" ".join, pair)), file=sys.stderr)


if __name__ == "__main__":
    main()

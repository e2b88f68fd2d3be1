"""Piper's own package as a baseline: piper_baseline.py MODEL. Each line of stdin is spoken, and gets a line of JSON."""

import json
import sys
import time
from pathlib import Path

import onnxruntime
from piper import PiperConfig, PiperVoice


def main() -> None:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1  # As a worker of ours has; more threads spin, and cost more processor time.
    config = PiperConfig.from_dict(json.loads(Path(f"{sys.argv[1]}.json").read_text(encoding="utf-8")))
    voice = PiperVoice(session=onnxruntime.InferenceSession(sys.argv[1], options), config=config)
    for text in sys.stdin:
        start, cost = time.perf_counter(), time.process_time()
        chunk = next(iter(voice.synthesize(text)))
        seconds = len(chunk.audio_int16_bytes) / 2 / chunk.sample_rate
        taken = {"wait": time.perf_counter() - start, "cost": time.process_time() - cost, "seconds": seconds}
        print(json.dumps(taken), flush=True)


if __name__ == "__main__":
    main()

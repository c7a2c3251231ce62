"""Encoding speed beside its peers: the XLS-R-300M architecture with random weights, and the real whisper-small."""

import argparse
import sys
import tempfile
import time
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import numpy as np
import torch

from encoder_inputs import CLIP_SECONDS, lowest_cosine, save_random, speech_clips
from encoder_peers import Clips, Way, batched, load_peer
from isogloss.audio.recording import SAMPLE_RATE
from isogloss.encoders.checkpoint import find_checkpoint
from isogloss.encoders.embedder import Embedder
from isogloss.encoders.views import View
from isogloss.neural.devices import has_native_bf16
from isogloss.runtime.machine import core_count
from runtime_peers import runtimes
from timing import machine, race, verdict

CPU = torch.device("cpu")
NARROW = torch.bfloat16 if has_native_bf16(CPU) else torch.float32
# The clips in a peer's batch, for each core.
BATCH = dict(zip(CLIP_SECONDS, (2, 10), strict=True))
TARGET = 2


def compare(name: str, folder: str, exported: Mapping[str, Way], seconds: float, rounds: int) -> bool:
    checkpoint, met = find_checkpoint(folder), []
    wide = load_peer(folder)
    view, narrow = View(checkpoint.depth, "mean"), wide if torch.float32 == NARROW else load_peer(folder, dtype=NARROW)
    embedders = {asked: Embedder(checkpoint, [view], asked, CPU) for asked in ("auto", "int8")}

    def ours(embedder: Embedder, clips: Clips) -> list[np.ndarray]:
        return [one.vectors[view] for one in embedder.run(clips)]

    for case, size in BATCH.items():
        clips = speech_clips(case, seconds)
        peers = {
            "transformers, one clip at a time": batched(wide, 1),
            "transformers, batched": batched(narrow, size * core_count()),
            **{label: batched(way, size, core_count()) for label, way in exported.items()},
        }
        ways = dict(peers)
        for asked, embedder in embedders.items():
            started = time.perf_counter()
            embedder.run(clips[:1])
            print(f"isogloss {asked}: loaded, tried and first clip done in {time.perf_counter() - started:.1f} s")
            ways[f"isogloss {asked} ({embedder.precision_for(len(clips[0]))})"] = partial(ours, embedder)
        # This first pass also warms up every stream.
        vectors = {label: way(clips) for label, way in ways.items()}
        taken = race({label: partial(way, clips) for label, way in ways.items()}, rounds)
        print(f"\n{name}, {case}: audio seconds per second, and cosine to the first row")
        for label in ways:
            cosine = lowest_cosine(vectors[label], next(iter(vectors.values())))
            print(f"  {label}: {sum(map(len, clips)) / SAMPLE_RATE / taken[label]:.1f}, {cosine:.4f}")
        best_peer, best = min(map(taken.pop, peers)), min(taken.values())
        met.append(verdict("times the fastest peer", best_peer / best, TARGET))
    return all(met)


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=20, help="of audio in each round")
    parser.add_argument("--rounds", type=int, default=1)
    options = vars(parser.parse_args())
    print(f"{machine()}; batched transformers and OpenVINO run in {NARROW}")
    with tempfile.TemporaryDirectory() as name:
        folder, started = save_random("XLS-R-300M", Path(name)), time.perf_counter()
        exported = runtimes(load_peer(folder), NARROW, Path(name))
        print(f"The peers' export and compilation: {time.perf_counter() - started:.0f} s")
        met = compare("XLS-R-300M", folder, exported, **options)
    return compare("whisper-small", str(find_checkpoint("whisper-small").folder), {}, **options) and met


if __name__ == "__main__":
    sys.exit(not main())

"""Encoding speed beside its peers: the XLS-R-300M architecture with random weights, and the real whisper-small."""

import argparse
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import torch
from transformers import Wav2Vec2Config, Wav2Vec2Model, WhisperModel

from encoder_peers import NARROW, Clips, Wav2Vec2Peers, WhisperPeers
from isogloss.data.audio import SAMPLE_RATE
from isogloss.data.espeak import Voice, speak
from isogloss.encoders.checkpoint import Checkpoint, find_checkpoint
from isogloss.encoders.embedder import Embedder
from isogloss.encoders.views import View
from timing import machine, race, verdict

XLS_R = Wav2Vec2Config(
    hidden_size=1024,
    num_hidden_layers=24,
    num_attention_heads=16,
    intermediate_size=4096,
    feat_extract_norm="layer",
    do_stable_layer_norm=True,
    conv_bias=True,
)
# The shortest and longest clip, and the clips in a peer's batch for each core.
CASES = {"5 s": (5, 5, 2), "0.5 s, varied": (0.25, 0.75, 10)}
TEXT = "The ferry left the harbour before dawn, carrying crates of apples, two goats and a sleeping musician. " * 3
TARGET = 2


def compare(
    name: str, checkpoint: Checkpoint, peers: Wav2Vec2Peers | WhisperPeers, seconds: float, rounds: int
) -> bool:
    view, speech, generator = (
        View(checkpoint.depth, "mean"),
        speak(TEXT, Voice("en-us+m3"))[0],
        np.random.default_rng(0),
    )
    embedders = {asked: Embedder(checkpoint, [view], asked, torch.device("cpu")) for asked in ("auto", "int8")}
    speech, met = speech + generator.normal(0, 1e-3, len(speech)).astype(np.float32), []

    def ours(embedder: Embedder, clips: Clips) -> list[np.ndarray]:
        return [one.vectors[view] for one in embedder.run(clips)]

    for case, (shortest, longest, size) in CASES.items():
        lengths = (
            SAMPLE_RATE * generator.uniform(shortest, longest, round(2 * seconds / (shortest + longest)))
        ).astype(int)
        clips = [speech[generator.integers(len(speech) - length) :][:length] for length in lengths]
        ways = dict(theirs := peers.ways(size))
        for asked, embedder in embedders.items():
            started = time.perf_counter()
            embedder.run(clips[:1])
            print(f"isogloss {asked}: loaded, tried and first clip done in {time.perf_counter() - started:.1f} s")
            ways[f"isogloss {asked} ({embedder.precision_for(len(clips[0]))})"] = partial(ours, embedder)
        # This first pass also warms up every stream.
        vectors = {label: np.array(way(clips)) for label, way in ways.items()}
        taken = race({label: partial(way, clips) for label, way in ways.items()}, rounds)
        exact = torch.from_numpy(next(iter(vectors.values())))
        print(f"\n{name}, {case}: audio seconds per second, and cosine to the first row")
        for label in ways:
            cosine = torch.cosine_similarity(torch.from_numpy(vectors[label]), exact).min()
            print(f"  {label}: {lengths.sum() / SAMPLE_RATE / taken[label]:.1f}, {cosine:.4f}")
        best_peer, best = min(map(taken.pop, theirs)), min(taken.values())
        met.append(verdict("times the fastest peer", best_peer / best, TARGET))
    return all(met)


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=20, help="of audio in each round")
    parser.add_argument("--rounds", type=int, default=1)
    options = vars(parser.parse_args())
    print(f"{machine()}; batched transformers and OpenVINO run in {NARROW}")
    torch.manual_seed(0)
    with tempfile.TemporaryDirectory() as folder:
        (model := Wav2Vec2Model(XLS_R).eval()).save_pretrained(folder)
        checkpoint, started = find_checkpoint(folder), time.perf_counter()
        with tempfile.TemporaryDirectory() as exports:
            peers = Wav2Vec2Peers(model, Path(exports))
            print(f"The peers' export and compilation: {time.perf_counter() - started:.0f} s")
            met = compare("XLS-R-300M", checkpoint, peers, **options)
    whisper = find_checkpoint("whisper-small")
    return (
        compare(whisper.name, whisper, WhisperPeers(WhisperModel.from_pretrained(whisper.folder).encoder), **options)
        and met
    )


if __name__ == "__main__":
    sys.exit(not main())

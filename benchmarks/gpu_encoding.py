"""Encoding on a GPU beside batched bf16 transformers, with random weights."""

import argparse
import sys
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path
from unittest import mock

import numpy as np
import torch

from encoder_inputs import CLIP_SECONDS, lowest_cosine, save_random, speech_clips
from encoder_peers import Clips, Peer, batched, like_lengths, load_peer
from isogloss.encoders.checkpoint import find_checkpoint
from isogloss.encoders.embedder import Embedder
from isogloss.encoders.operators import vetting
from isogloss.encoders.views import View, views_of
from isogloss.neural.devices import pick_device
from timing import machine, race, verdict

TARGET = 2
# The peer gets the best of these: the audio in a batch, and the threads that prepare and submit batches.
BATCH_SECONDS, THREADS = (80, 240, 640), (2, 4)
# As stage 2 hands them over.
PAGE_SECONDS = 960
COMPARED = 8
KERNELS = ("normalise", "attend", "pool", "convolve_groups")

type Work = Callable[[], list[np.ndarray]]


def prepared_beforehand(peer: Peer, clips: Clips, size: int) -> Work:
    """No loader could feed the model faster: its inputs are already on the card."""
    order = like_lengths(clips, size)
    batches = [[one.cuda() for one in peer.prepare([clips[index] for index in batch])] for batch in order]
    back = np.argsort(np.concatenate(order))
    return torch.inference_mode()(lambda: list(torch.cat([peer.encode(*one) for one in batches]).cpu().numpy()[back]))


def with_attention(work: Work, cudnn: bool) -> Work:
    """Without cuDNN, torch takes FlashAttention, or its memory-efficient kernel where there is a mask."""

    def chosen() -> list[np.ndarray]:
        torch.backends.cuda.enable_cudnn_sdp(cudnn)
        return work()

    return chosen


def without(work: Work, kernels: tuple[str, ...]) -> Work:
    def plainer() -> list[np.ndarray]:
        with mock.patch.object(vetting, "declined", set(kernels)):
            return work()

    return plainer


def fastest(candidates: list[Work]) -> Work:
    """Each is tried with either attention."""
    candidates = [with_attention(work, cudnn) for work in candidates for cudnn in (True, False)]
    for work in candidates:
        work()
    seconds = race(dict(enumerate(candidates)), 1)
    return candidates[min(seconds, key=seconds.get)]


def print_gains(work: Work, rounds: int) -> None:
    work()
    taken = race({"": work} | {kernel: without(work, (kernel,)) for kernel in KERNELS}, rounds)
    gains = ", ".join(f"{kernel} {taken[kernel] / taken['']:.2f}" for kernel in KERNELS)
    print(f"  with every layer's mean and max, times as slow without a kernel: {gains}")


def compare(name: str, folder: str, seconds: float, rounds: int) -> bool:
    checkpoint, peer, met = find_checkpoint(folder), load_peer(folder, "cuda", torch.bfloat16), []
    view, on_cpu = View(checkpoint.depth, "mean"), load_peer(folder)
    top_only = Embedder(checkpoint, [view], "auto", pick_device(1))
    every_layer = Embedder(checkpoint, views_of(checkpoint, ["all"], ["mean", "max"]), "auto", pick_device(1))

    def ours(embedder: Embedder, clips: Clips) -> list[np.ndarray]:
        step = round(len(clips) * PAGE_SECONDS / seconds)
        pages = embedder.stream((None, clips[start : start + step]) for start in range(0, len(clips), step))
        return [one.vectors[view] for _, page in pages for one in page]

    for case in CLIP_SECONDS:
        clips = speech_clips(case, seconds)
        sizes = [round(len(clips) * batch / seconds) for batch in BATCH_SECONDS]
        whole = fastest([partial(batched(peer, size, n), clips) for size in sizes for n in THREADS])
        alone = fastest([prepared_beforehand(peer, clips, size) for size in sizes])
        started = time.perf_counter()
        (default := partial(ours, top_only, clips))()
        first, precision = time.perf_counter() - started, top_only.precision_for(len(clips[0]))
        print(f"\n{name}, {case}: isogloss chose {precision}; loading, trials and the first pass took {first:.1f} s")
        ways = {"transformers": whole, "transformers, model alone": alone, "isogloss": default}
        ways["isogloss, torch's operators"] = without(default, KERNELS)
        taken, exact = race(ways, rounds), batched(on_cpu, 1)(clips[:COMPARED])
        print("audio seconds per second, and cosine to transformers in fp32 on the CPU")
        for label, work in ways.items():
            print(f"  {label}: {seconds / taken[label]:.0f}, {lowest_cosine(work()[:COMPARED], exact):.6f}")
        print_gains(partial(ours, every_layer, clips), rounds)
        print(f"times the model alone: {taken['transformers, model alone'] / taken['isogloss']:.2f}")
        met.append(verdict("times transformers", taken["transformers"] / taken["isogloss"], TARGET))
    return all(met)


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=3840, help="of audio in each round")
    parser.add_argument("--rounds", type=int, default=5)
    options = vars(parser.parse_args())
    print(f"{torch.cuda.get_device_name(pick_device(1))}, torch {torch.__version__}, {machine()}")
    with tempfile.TemporaryDirectory() as folder:
        met = [compare(name, save_random(name, Path(folder)), **options) for name in ("XLS-R-300M", "whisper-small")]
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())

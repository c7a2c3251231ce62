"""Stage 5: fine-tuning an encoder's upper layers and a head with CTC."""

import itertools
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import torch

from isogloss.audio.utterances import Utterances
from isogloss.data.dropped import record_dropped
from isogloss.encoders.checkpoint import Checkpoint, find_checkpoint
from isogloss.encoders.operators.compute import Compute
from isogloss.encoders.settings import LONGEST_CLIP_SECONDS
from isogloss.errors import IsoglossError
from isogloss.neural.devices import has_native_bf16, pick_device
from isogloss.phones.alignment import frames_for_ctc
from isogloss.phones.maps import without_breaks
from isogloss.recognizer.cache import FrameCache, FrameRunner, Take
from isogloss.recognizer.model import Description, save_model
from isogloss.recognizer.settings import RecognizerSettings
from isogloss.recognizer.units import Units
from isogloss.runtime.jobs import Hardware, Job

if TYPE_CHECKING:
    from isogloss.neural.training import Batch

# CTC starts out emitting only blanks. It has collapsed if it still does this late, or ends that way.
_GRACE = 0.6
_FEWEST_EMITTED = 0.05
# Lengths are blurred by this share before sorting, so that buckets differ between epochs.
_BUCKET_BLUR = 0.3


class Tuning:
    def __init__(self, train: Utterances, dev: Utterances, settings: RecognizerSettings, scratch: Path) -> None:
        """Both have `phones`."""
        self._settings, self._scratch = settings, scratch
        self._checkpoint = find_checkpoint(settings.encoder)
        self._layers = _trained_layers(self._checkpoint, settings)
        if shared := train.segments.keys() & dev.segments.keys():
            raise IsoglossError(f"{min(shared)} is in both the training and the dev set. Give sets that share none.")
        parts, self._unreadable = {"train": train, "dev": dev}, train.dropped | dev.dropped
        self._phones = {
            name: {u: without_breaks(line) for u, line in part.data["phones"].items() if u in part.segments}
            for name, part in parts.items()
        }
        segments = {}
        for name, part in parts.items():
            for utterance, whole in part.segments.items():
                speeds = settings.speeds if name == "train" else [1.0]
                fitting = [speed for speed in speeds if whole.seconds / speed <= LONGEST_CLIP_SECONDS]
                segments[utterance] = [whole._replace(speed=speed) for speed in fitting]
        self._cache = FrameCache(segments, scratch / "frames")

    def cache_frames(self, job: Job) -> None:
        runner = FrameRunner(
            self._checkpoint, self._layers.start, self._settings.precision, pick_device(job.gpus, job.number)
        )
        self._cache.compute(runner, job)

    def train(self, out: Path, seed: int, hardware: Hardware) -> None:
        """Once the frames are cached. Writes out/model and out/dropped."""
        from isogloss.neural.training import Schedule, train

        settings, device = self._settings, pick_device(hardware.gpus)
        units = Units(self._phones["train"], settings.units)
        targets = {u: units.encode(phones) for part in self._phones.values() for u, phones in part.items()}
        takes, dropped = self._usable_takes(targets)
        if not hardware.node:
            record_dropped(
                out / "dropped", dropped | self._unreadable, len(targets) + len(self._unreadable), settings.max_failed
            )
        sets = {name: [takes[u] for u in part if u in takes] for name, part in self._phones.items()}
        if not all(sets.values()):
            raise IsoglossError(f"the training or the dev set has no usable utterance. See {out / 'dropped'}")
        training = _Training(self._checkpoint, self._layers, units.tokens, settings, sets, targets)
        schedule = Schedule(
            settings.epochs, settings.warmup, settings.accumulate, settings.patience, settings.average, seed
        )
        state = train(training.build, schedule, self._scratch / "epochs", hardware)
        task = training.build(device)
        task.model.load_state_dict(state)
        with torch.no_grad():
            for names, batch in map(task.valid.load, map(list, task.valid.draw(0))):
                task.model.eval()(**batch | {"frames": batch["frames"].to(device)}, utt_id=names)
        task.check(1)
        about = {"top_layer": self._layers.stop, "head_width": settings.head_width, "tokens": units.tokens}
        description = Description.model_validate(about | {"encoder": self._checkpoint.description})
        save_model(out / "model", description, task.model.under_saved_names(state))

    def _usable_takes(self, targets: Mapping[str, list[int]]) -> tuple[dict[str, list[Take]], dict[str, str]]:
        cached, dropped = self._cache.takes()
        takes = {}
        for utterance in sorted(targets.keys() - dropped.keys()):
            labels = targets[utterance]
            needed = frames_for_ctc(labels)
            if utterance not in cached:
                dropped[utterance] = f"too long to train on: over {LONGEST_CLIP_SECONDS:.0f} s. Cut it with segments"
            elif not labels:
                dropped[utterance] = "none of its phones occurs in training"
            elif fitting := [take for take in cached[utterance] if take.rows.frames >= needed]:
                takes[utterance] = fitting
            else:
                frames = max(take.rows.frames for take in cached[utterance])
                dropped[utterance] = f"too short for its labels: {frames} frames, where CTC needs {needed}"
        return takes, dropped


def _trained_layers(checkpoint: Checkpoint, settings: RecognizerSettings) -> range:
    if checkpoint.config["model_type"] == "ecapa":
        raise IsoglossError(f"{checkpoint.name} has no transformer to fine-tune. Change recognizer.encoder.")
    depth, frozen, trained = checkpoint.depth, settings.frozen_layers, settings.trained_layers
    first = depth // 2 if frozen == "auto" else frozen
    if first > depth:
        raise IsoglossError(f"{checkpoint.name} has only {depth} layers. Lower recognizer.frozen_layers, or give auto.")
    return range(first, depth if trained == "all" else min(first + trained, depth))


@dataclass
class _Training:
    """What each training process is sent."""

    checkpoint: Checkpoint
    layers: range
    tokens: list[tuple[str, ...]]
    settings: RecognizerSettings
    sets: dict[str, list[list[Take]]]
    targets: dict[str, list[int]]

    def build(self, device: torch.device) -> Any:
        from isogloss.neural.training import Batches, Task
        from isogloss.recognizer.network import Network

        settings = self.settings
        precision = {"auto": "bf16" if has_native_bf16(device) else "fp32"}.get(settings.precision, settings.precision)
        network = Network(self.checkpoint, self.layers, self.tokens, settings, Compute(device, precision))
        groups = [
            {"params": list(network.head.parameters()), "lr": settings.head_learning_rate},
            {"params": list(network.tuned), "lr": settings.learning_rate},
        ]

        def check(done: float) -> None:
            if done >= _GRACE and network.emitted < _FEWEST_EMITTED * network.expected:
                raise IsoglossError(
                    f"the recogniser has collapsed to blanks: it gave {network.emitted} phones for the dev set's "
                    f"{network.expected}. Check that the transcripts match the audio; then try more "
                    "recognizer.epochs, or a lower recognizer.learning_rate."
                )
            network.emitted = network.expected = 0

        train, valid = (Batches(partial(self._draw, self.sets[name]), self._load) for name in ("train", "dev"))
        return Task(network, torch.optim.Adam(groups, betas=(0.9, 0.98), fused=True), train, valid, "per", check)

    def _draw(self, utterances: Sequence[Sequence[Take]], seed: int) -> list[tuple[Take, ...]]:
        """One take of each utterance, in batches of like lengths."""
        generator = np.random.default_rng(seed)
        takes = [speeds[int(generator.integers(len(speeds)))] for speeds in utterances]
        takes.sort(key=lambda take: take.rows.frames * generator.uniform(1 - _BUCKET_BLUR, 1 + _BUCKET_BLUR))
        batches = list(itertools.batched(takes, self.settings.batch_size, strict=False))
        return [batches[index] for index in generator.permutation(len(batches))]

    def _load(self, takes: list[Take]) -> tuple[list[str], Batch]:
        names = [take.utterance for take in takes]
        frames, lengths = (
            torch.from_numpy(np.concatenate([take.rows.load() for take in takes])),
            [take.rows.frames for take in takes],
        )
        return names, {"frames": frames, "lengths": lengths, "targets": [self.targets[name] for name in names]}

"""The trainable part of the recogniser, as ESPnet's trainer takes it."""

import itertools
from collections.abc import Mapping, Sequence
from typing import Any

import torch
import torch.nn.functional as F
from rapidfuzz.distance import Levenshtein
from torch import nn

from isogloss.encoders.checkpoint import Checkpoint
from isogloss.encoders.families.loading import family_of
from isogloss.encoders.families.transformer import State
from isogloss.encoders.families.weights import Weights
from isogloss.encoders.operators.compute import Compute
from isogloss.encoders.operators.packing import Packing
from isogloss.neural.batch_parts import summed_within_memory
from isogloss.neural.training import Objective
from isogloss.phones.maps import Phones
from isogloss.recognizer.head import Head
from isogloss.recognizer.settings import RecognizerSettings

_MASK_FRAMES = 5


class Network(Objective):
    """The layers are those that decoding runs, built anew at each step from parameters under the checkpoint's names."""

    def __init__(
        self,
        checkpoint: Checkpoint,
        layers: range,
        tokens: Sequence[Phones],
        settings: RecognizerSettings,
        compute: Compute,
    ) -> None:
        super().__init__()
        self._family, self._layers, self._tokens = family_of(checkpoint), layers, tokens
        self._settings, self._compute = settings, compute
        self._weights = weights = Weights(checkpoint, self._family.anchor)
        names = [name for layer in layers for name in weights.names_under(f"{self._family.layer_prefix}.{layer}")]
        # The key's bias cancels in the softmax, and would get no gradient.
        self._names = sorted(name for name in names if not name.endswith("k_proj.bias"))
        self.tuned = nn.ParameterList(weights[name].to(compute.device, copy=True) for name in self._names)
        weights.tuned = dict(zip(self._names, self.tuned, strict=True))
        self.head = Head(checkpoint.width, settings.head_width, len(tokens), dropout=settings.dropout).to(
            compute.device
        )
        self.emitted = self.expected = 0
        """Phones in the validation output and in its references, since these were last set to 0."""

    def under_saved_names(self, state: Mapping[str, torch.Tensor]) -> dict[str, torch.Tensor]:
        names = {f"tuned.{index}": name for index, name in enumerate(self._names)}
        return {names.get(name, name): tensor for name, tensor in state.items()}

    def scores(self, frames: torch.Tensor, lengths: Sequence[int]) -> torch.Tensor:
        device, precision = self._compute.device, self._compute.precision
        compute = Compute(device, precision, trainable=True, dropout=self._settings.dropout * self.training)
        frames = self._masked(frames.float()) if self.training and self._settings.time_mask else frames.float()
        state, packing = State(frames), Packing(lengths, device)
        for index in self._layers:
            state = self._family.layer(self._weights, index, compute)(state, packing)
        with torch.autocast(device.type, torch.bfloat16, enabled=precision == "bf16"):
            return self.head(state.frames, packing).float()

    def figures(self, **batch: Any) -> tuple[dict[str, torch.Tensor], int]:
        frames, lengths, targets = batch["frames"], batch["lengths"], batch["targets"]
        starts, best = list(itertools.accumulate(lengths, initial=0)), dict[int, torch.Tensor]()

        def summed_loss(numbers: torch.Tensor) -> torch.Tensor:
            first, end = int(numbers[0]), int(numbers[-1]) + 1
            by_clip = self.scores(frames[starts[first] : starts[end]], lengths[first:end]).log_softmax(1)
            if not self.training:
                best.update(enumerate(by_clip.argmax(1).cpu().split(lengths[first:end]), first))
            labels = torch.tensor(list(itertools.chain(*targets[first:end]))).to(frames.device, non_blocking=True)
            padded = nn.utils.rnn.pad_sequence(list(by_clip.split(lengths[first:end])))
            sizes = torch.tensor([lengths[first:end], list(map(len, targets[first:end]))])
            return F.ctc_loss(padded, labels, sizes[0], sizes[1], reduction="sum")[None]

        count = sum(map(len, targets))
        stats = {"loss": (loss := summed_within_memory(summed_loss, self, [torch.arange(len(lengths))])[0] / count)}
        if not self.training:
            said = [self._phones(tokens.unique_consecutive().tolist()) for tokens in best.values()]
            wanted = list(map(self._phones, targets))
            emitted, expected = (sum(map(len, side)) for side in (said, wanted))
            self.emitted, self.expected = self.emitted + emitted, self.expected + expected
            stats["per"] = loss.new_tensor(sum(map(Levenshtein.distance, wanted, said, strict=False)) / expected)
            stats["blank"] = (torch.cat(list(best.values())) == 0).float().mean()
        return stats, count

    def _phones(self, tokens: Sequence[int]) -> list[str]:
        return [phone for token in tokens for phone in self._tokens[token]]

    def _masked(self, frames: torch.Tensor) -> torch.Tensor:
        """Spans of frames give way to the batch's mean. A clip of any length can take this."""
        starts = torch.rand(1, 1, len(frames), device=frames.device) < self._settings.time_mask / _MASK_FRAMES
        masked = F.max_pool1d(starts.float(), _MASK_FRAMES, 1, _MASK_FRAMES // 2)[0].T > 0
        return torch.where(masked, frames.mean(0), frames)

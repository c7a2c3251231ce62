"""Reading an encoder's tensors by name, whatever task head it was saved under."""

import copy
import pickle
from collections.abc import Callable
from functools import partial

import torch
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file

from isogloss.encoders.checkpoint import Checkpoint


class Weights:
    """The tensors whose names share a prefix with `anchor`. Each is read only when asked for."""

    def __init__(self, checkpoint: Checkpoint, anchor: str) -> None:
        self.checkpoint = checkpoint
        self._readers: dict[str, Callable[[], torch.Tensor]] = {}
        for path in checkpoint.weight_files:
            try:
                if path.suffix == ".safetensors":
                    tensors = safe_open(path, framework="pt")
                    names, read = tensors.keys(), tensors.get_tensor
                else:
                    # weights_only admits tensors and plain containers, so the file cannot run code.
                    loaded = torch.load(path, map_location="cpu", weights_only=True)
                    names, read = list(loaded), loaded.__getitem__
            except (SafetensorError, pickle.UnpicklingError, RuntimeError, EOFError) as error:
                raise checkpoint.error(f"{path.name} is damaged or holds more than tensors") from error
            self._readers |= {name: partial(read, name) for name in names}
        self._prefix = self._prefix_of(anchor)
        self.tuned: dict[str, torch.Tensor] = load_file(checkpoint.tuned) if checkpoint.tuned else {}
        """Tensors that take the place of the checkpoint's own."""

    def beside(self, anchor: str) -> Weights:
        """The tensors of another module in the same files."""
        other = copy.copy(self)
        other._prefix = self._prefix_of(anchor)
        return other

    def _prefix_of(self, anchor: str) -> str:
        return next((name.removesuffix(anchor) for name in self._readers if name.endswith(anchor)), "")

    def names_under(self, module: str) -> list[str]:
        return [
            name.removeprefix(self._prefix) for name in self._readers if name.startswith(f"{self._prefix}{module}.")
        ]

    def __contains__(self, name: str) -> bool:
        return self._prefix + name in self._readers

    def __getitem__(self, name: str) -> torch.Tensor:
        if name in self.tuned:
            return self.tuned[name]
        if name not in self:
            raise self.checkpoint.error(f"its weights lack {name}")
        return self._readers[self._prefix + name]().float()

    def affine(self, name: str) -> tuple[torch.Tensor, torch.Tensor]:
        """A module's weight and bias; the bias is zero where it has none."""
        weight = self[f"{name}.weight"]
        return weight, self[f"{name}.bias"] if f"{name}.bias" in self else weight.new_zeros(len(weight))

    def batch_norm(self, name: str) -> tuple[torch.Tensor, torch.Tensor]:
        """The scale and shift that a batch norm comes to outside training."""
        gain, shift = self.affine(name)
        scale = gain / (self[f"{name}.running_var"] + 1e-5).sqrt()
        return scale, shift - scale * self[f"{name}.running_mean"]

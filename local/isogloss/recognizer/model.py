"""A recogniser on disk: one that stage 5 trained, or a ready CTC model in transformers' format."""

import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, NamedTuple

import torch
from pydantic import BaseModel
from safetensors.torch import save_file

from isogloss.data.models import read_description, with_weights, write_description
from isogloss.encoders.checkpoint import Checkpoint, EncoderDescription, find_again, find_checkpoint
from isogloss.encoders.families.loading import family_of
from isogloss.encoders.families.weights import Weights
from isogloss.errors import IsoglossError
from isogloss.phones.maps import Phones
from isogloss.recognizer.head import Head
from isogloss.runtime.text import read_json

FORMAT_VERSION = 1


class Description(BaseModel):
    format_version: int = FORMAT_VERSION
    kind: Literal["recognizer"] = "recognizer"
    encoder: EncoderDescription
    top_layer: int
    head_width: int
    tokens: list[Phones]


class Model(NamedTuple):
    checkpoint: Checkpoint
    top_layer: int
    head: Head
    tokens: list[Phones]
    """The blank, and any other token that is no phone, is empty."""


def save_model(folder: Path, description: Description, tensors: Mapping[str, torch.Tensor]) -> None:
    """`tensors` holds the trained layers under the checkpoint's names, and the head under `head.`."""
    write_description(folder, description)
    save_file(dict(tensors), folder / "model.safetensors")


def load_model(name: str, encoder: str | None = None) -> Model:
    """`encoder` says where a trained model's encoder is, if it has moved."""
    return _trained(Path(name), encoder) if (Path(name) / "model.json").exists() else _ready(find_checkpoint(name))


def _trained(folder: Path, encoder: str | None) -> Model:
    description = read_description(folder, Description)
    checkpoint = dataclasses.replace(
        find_again(description.encoder, encoder, folder), tuned=folder / "model.safetensors"
    )
    head = Head(checkpoint.width, description.head_width, len(description.tokens))
    with_weights(head, folder, "head.")
    return Model(checkpoint, description.top_layer, head, description.tokens)


def _ready(checkpoint: Checkpoint) -> Model:
    config, outer = checkpoint.config, Weights(checkpoint, "lm_head.weight")
    is_plain = "lm_head.weight" in outer and not config.get("add_adapter")
    if not is_plain or not (vocab := checkpoint.first_file("vocab.json")):
        raise IsoglossError(
            f"{checkpoint.name} is not a plain CTC model with a vocab.json. Give a recogniser's model folder."
        )
    weight, bias = outer.affine("lm_head")
    tensors = {"output.weight": weight, "output.bias": bias}
    if normalise := config.get("do_stable_layer_norm", False):
        norm = outer.beside(family_of(checkpoint).anchor).affine("encoder.layer_norm")
        tensors |= dict(zip(("norm.weight", "norm.bias"), norm, strict=True))
    head = Head(checkpoint.width, 0, len(weight), normalise)
    head.load_state_dict(tensors)
    vocabulary = read_json(vocab)
    phones = {number: token for token, number in vocabulary.items() if isinstance(number, int) and _is_phone(token)}
    phones.pop(config.get("pad_token_id", 0), None)
    tokens: list[Phones] = [(phones[number],) if number in phones else () for number in range(len(weight))]
    return Model(checkpoint, checkpoint.depth, head, tokens)


def _is_phone(token: str) -> bool:
    return token.strip() not in ("", "|") and not (token.startswith(("<", "[")) and token.endswith((">", "]")))

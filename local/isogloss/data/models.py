"""What all saved models share: a versioned model.json, and weights in model.safetensors. Neither can hold code."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel
from safetensors import SafetensorError

from isogloss.errors import IsoglossError
from isogloss.runtime.text import read_json, write_json
from isogloss.settings import validated

if TYPE_CHECKING:
    import torch


def model_kind(folder: Path) -> object:
    return _stored(folder).get("kind")


def _stored(folder: Path) -> dict[str, Any]:
    if not (folder / "model.json").is_file():
        raise IsoglossError(f"{folder} holds no model.json. Give a model folder, such as exp/landscape/model.")
    return read_json(folder / "model.json")


def read_description[T: BaseModel](folder: Path, description: type[T]) -> T:
    """The defaults of `description` give the kind, and the latest format version that it reads."""
    path, stored, fields = folder / "model.json", _stored(folder), description.model_fields
    kind, wanted, version = stored.get("kind"), fields["kind"].default, fields["format_version"].default
    if stored.get("format_version") not in range(1, version + 1):
        raise IsoglossError(f"{path} has format {stored.get('format_version')}, not {version}. Upgrade isogloss.")
    if kind != wanted:
        raise IsoglossError(f"{folder} holds a {kind} model, not a {wanted} one. Give another folder.")
    return validated(description, stored, lambda _: str(path))


def write_description(folder: Path, description: BaseModel) -> None:
    write_json(folder / "model.json", description.model_dump(mode="json"))


def damaged(folder: Path) -> IsoglossError:
    return IsoglossError(f"{folder / 'model.safetensors'} is damaged or belongs to another model. Copy it again.")


def save_weights(folder: Path, module: torch.nn.Module) -> None:
    from safetensors.torch import save

    folder.mkdir(parents=True, exist_ok=True)
    (folder / "model.safetensors").write_bytes(save({n: one.cpu().clone() for n, one in module.state_dict().items()}))


def with_weights[T: "torch.nn.Module"](module: T, folder: Path, prefix: str = "") -> T:
    from safetensors.torch import load_file

    try:
        tensors = load_file(folder / "model.safetensors")
        module.load_state_dict({name: tensors[prefix + name] for name in module.state_dict()})
    except (SafetensorError, KeyError, RuntimeError) as error:
        raise damaged(folder) from error
    return module

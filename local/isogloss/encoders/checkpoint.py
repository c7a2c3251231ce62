"""Finding an encoder's files, on the hub or in a folder."""

import contextlib
import hashlib
import json
import logging
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, TypedDict

from isogloss.errors import IsoglossError
from isogloss.runtime.digests import digest, size_and_time
from isogloss.runtime.text import read_json

ALIASES = {
    "whisper-tiny": "openai/whisper-tiny",
    "whisper-base": "openai/whisper-base",
    "whisper-small": "openai/whisper-small",
    "whisper-medium": "openai/whisper-medium",
    "whisper-large-v3": "openai/whisper-large-v3",
    "wav2vec2-base": "facebook/wav2vec2-base",
    "wav2vec2-base-960h": "facebook/wav2vec2-base-960h",
    "xlsr-53": "facebook/wav2vec2-large-xlsr-53",
    "xls-r-300m": "facebook/wav2vec2-xls-r-300m",
    "hubert-base": "facebook/hubert-base-ls960",
    "wavlm-base-plus": "microsoft/wavlm-base-plus",
    "wavlm-large": "microsoft/wavlm-large",
    "voxlingua107-xls-r": "TalTechNLP/voxlingua107-xls-r-300m-wav2vec",
    "voxlingua107-ecapa": "TalTechNLP/voxlingua107-epaca-tdnn",
}
_CONFIGS = ("config.json", "preprocessor_config.json", "processor_config.json")
_WEIGHTS = ("model*.safetensors", "pytorch_model*.bin")
# SpeechBrain's files, and the architectures that its YAML would give.
_SPEECHBRAIN: dict[tuple[str, ...], dict[str, Any]] = {
    ("wav2vec2.ckpt", "model.ckpt"): {
        "model_type": "wav2vec2",
        "hidden_size": 1024,
        "num_hidden_layers": 24,
        "num_attention_heads": 16,
        "conv_stride": [5, 2, 2, 2, 2, 2, 2],
        "feat_extract_norm": "layer",
        "do_stable_layer_norm": True,
    },
    ("embedding_model.ckpt",): {"model_type": "ecapa", "num_hidden_layers": 0},
}
log = logging.getLogger(__name__)


class EncoderDescription(TypedDict):
    """What a result or a model records in order to find an encoder again."""

    name: str
    revision: str | None
    identity: str


@dataclass(frozen=True)
class Checkpoint:
    name: str
    """The hub id, or the folder's absolute path."""
    folder: Path
    revision: str | None = None
    """The hub commit; a folder has none."""
    tuned: Path | None = None
    """A safetensors file of fine-tuned tensors, which take the place of the checkpoint's own."""

    @cached_property
    def config(self) -> dict[str, Any]:
        """A SpeechBrain model's config.json is a stub, unless it gives a depth."""
        stored = read_json(path) if (path := self.first_file("config.json")) else {}
        return stored if "num_hidden_layers" in stored else _SPEECHBRAIN.get(self._file_names, stored)

    @property
    def has_lid_embedding(self) -> bool:
        return self._file_names in _SPEECHBRAIN

    @property
    def _file_names(self) -> tuple[str, ...]:
        return tuple(path.name for path in self.weight_files)

    @property
    def normalises_waveform(self) -> bool:
        settings = read_json(path) if (path := self.first_file(*_CONFIGS[1:])) else {}
        return bool(settings.get("feature_extractor", settings).get("do_normalize", True))

    @property
    def depth(self) -> int:
        """The number of transformer layers, which is also the highest layer's index."""
        return int(self.config.get("encoder_layers") or self.config["num_hidden_layers"])

    @property
    def width(self) -> int:
        return int(self.config.get("d_model") or self.config["hidden_size"])

    @property
    def weight_files(self) -> list[Path]:
        return _weight_files(self.folder)

    @cached_property
    def identity(self) -> str:
        """Changes whenever the weights or their configuration do."""
        if self.revision and not self.tuned:
            return self.revision
        about = self.revision or json.dumps([self.config, self.normalises_waveform], sort_keys=True)
        hashed = hashlib.sha256(about.encode())
        for path in filter(None, [*([] if self.revision else self.weight_files), self.tuned]):
            with path.open("rb") as stream:
                hashed.update(hashlib.file_digest(stream, "sha256").digest())
        return hashed.hexdigest()

    @property
    def deciding_files(self) -> list[Path]:
        """While these stay as they are, its name means the same weights."""
        if self.revision:
            return [self.folder.parents[1] / "refs" / "main"]
        return [*(self.folder / name for name in (*_CONFIGS, "vocab.json")), *self.weight_files]

    @property
    def state(self) -> str:
        """Changes with its files, and is quicker than `identity`."""
        return self.revision or digest(list(map(size_and_time, self.deciding_files)))

    @property
    def description(self) -> EncoderDescription:
        return {"name": self.name, "revision": self.revision, "identity": self.identity}

    def first_file(self, *names: str) -> Path | None:
        """Of small files that a model may lack. Another program may have cached the weights without them."""
        return next((self.folder / name for name in names if (self.folder / name).exists() or self._fetch(name)), None)

    def _fetch(self, name: str) -> bool:
        """False only if the model is known to have no such file: a default in its place could change the results."""
        if not self.revision or _is_known_absent(self.name, self.revision, name):
            return False
        from huggingface_hub import errors, hf_hub_download

        try:
            hf_hub_download(self.name, name, revision=self.revision)
        except errors.RemoteEntryNotFoundError:
            return False
        except Exception as error:  # The hub client's errors share no base class.
            raise IsoglossError(
                f"the cache has the weights of {self.name} but not its {name}, and the hub did not serve that "
                f"({type(error).__name__}). Run this once with the hub in reach, or give the model's whole folder."
            ) from error
        return True

    def error(self, cause: str) -> IsoglossError:
        return _unloadable(self.name, cause)


def find_checkpoint(name: str, revision: str | None = None) -> Checkpoint:
    """Resolve a folder, alias or hub id. The hub is asked only for what the cache lacks."""
    folder = Path(name).expanduser()
    if folder.is_dir():
        checkpoint = Checkpoint(str(folder.resolve()), folder.resolve())
    elif name.startswith(("/", ".", "~")) or ("/" not in name and name not in ALIASES):
        raise _unloadable(name, "it is neither a folder nor a known name")
    else:
        repository = ALIASES.get(name, name)
        folder = _snapshot(repository, revision)
        checkpoint = Checkpoint(repository, folder, revision=folder.name)
    if not _is_complete(folder):
        raise checkpoint.error(
            "it needs config.json and model.safetensors or pytorch_model.bin, or SpeechBrain's .ckpt files"
        )
    if "model_type" not in checkpoint.config or not {"encoder_layers", "num_hidden_layers"} & checkpoint.config.keys():
        raise checkpoint.error("its config.json gives no model type, or no number of layers")
    return checkpoint


def find_again(description: EncoderDescription, moved_to: str | None, model: Path) -> Checkpoint:
    """The encoder that a model was trained with."""
    checkpoint = find_checkpoint(moved_to or description["name"], description["revision"])
    if checkpoint.identity != description["identity"]:
        raise IsoglossError(f"{checkpoint.name} is not the encoder that trained {model}. Give --encoder that one.")
    return checkpoint


def _snapshot(repository: str, revision: str | None) -> Path:
    from huggingface_hub import snapshot_download, try_to_load_from_cache

    try:
        for name in ("config.json", *(names[0] for names in _SPEECHBRAIN)):
            cached = try_to_load_from_cache(repository, name, revision=revision)
            if isinstance(cached, str) and _is_complete(Path(cached).parent):
                return Path(cached).parent
        log.info("Fetching %s", repository)
        for files in (*((weights, f"{weights}.index.json") for weights in _WEIGHTS), *_SPEECHBRAIN):
            wanted = [*_CONFIGS, "vocab.json", *files]
            folder = Path(
                snapshot_download(repository, revision=revision, allow_patterns=wanted, ignore_patterns="*fp32*")
            )
            if _weight_files(folder):
                break
    except Exception as error:  # The hub client's HTTP, network and name errors share no base class.
        raise _unloadable(repository, f"the hub did not serve it ({type(error).__name__})") from error
    return folder


def _is_known_absent(repository: str, revision: str, name: str) -> bool:
    """The cache may remember the hub's list of files, or that the hub denied having this one."""
    from huggingface_hub import _CACHED_NO_EXIST, errors, get_cached_repo_tree, try_to_load_from_cache

    with contextlib.suppress(errors.CachedRepoTreeNotFoundError):
        return all(file.path != name for file in get_cached_repo_tree(repository, revision=revision))
    return try_to_load_from_cache(repository, name, revision=revision) is _CACHED_NO_EXIST


def _weight_files(folder: Path) -> list[Path]:
    for pattern in _WEIGHTS:
        single = folder / pattern.replace("*", "")
        if single.exists():
            return [single]
        if (index := folder / f"{single.name}.index.json").exists():
            return sorted({folder / Path(shard).name for shard in read_json(index)["weight_map"].values()})
    return next(([folder / name for name in names] for names in _SPEECHBRAIN if (folder / names[0]).exists()), [])


def _is_complete(folder: Path) -> bool:
    weights = _weight_files(folder)
    is_described = (folder / "config.json").exists() or any(path.suffix == ".ckpt" for path in weights)
    return bool(weights) and is_described and all(path.exists() for path in weights)


def _unloadable(name: str, cause: str) -> IsoglossError:
    return IsoglossError(
        f"cannot load the encoder {name}: {cause}. "
        f"Give --encoder a folder in transformers' format, a hub id, or one of: {', '.join(ALIASES)}"
    )

"""Building the right encoder for a checkpoint, on the right device."""

from collections.abc import Callable

from isogloss.encoders.checkpoint import Checkpoint
from isogloss.encoders.families.encoder import Encoder
from isogloss.encoders.families.speechbrain import EcapaEncoder, Wav2Vec2Identifier
from isogloss.encoders.families.wav2vec2 import Wav2Vec2Encoder
from isogloss.encoders.families.whisper import WhisperEncoder
from isogloss.encoders.operators.compute import Compute
from isogloss.errors import IsoglossError

# By config.json's model_type.
_TRANSFORMERS: dict[str, type[WhisperEncoder | Wav2Vec2Encoder]] = {
    "whisper": WhisperEncoder,
    "wav2vec2": Wav2Vec2Encoder,
    "hubert": Wav2Vec2Encoder,
    "wavlm": Wav2Vec2Encoder,
}
_IDENTIFIERS: dict[str, Callable[[Checkpoint, int, Compute], Encoder]] = {
    "ecapa": EcapaEncoder,
    "wav2vec2": Wav2Vec2Identifier,
}


def family_of(checkpoint: Checkpoint) -> type[WhisperEncoder | Wav2Vec2Encoder]:
    """Of a transformer."""
    if (model_type := checkpoint.config["model_type"]) not in _TRANSFORMERS:
        raise checkpoint.error(f"its model type is {model_type!r}, not one of {', '.join(_TRANSFORMERS)}")
    return _TRANSFORMERS[model_type]


def load_encoder(checkpoint: Checkpoint, top_layer: int, compute: Compute) -> Encoder:
    """Layers above `top_layer` are never read."""
    if compute.precision == "int8" and compute.device.type != "cpu":
        raise IsoglossError("int8 runs on the CPU only. Use --precision auto, or --ngpu 0.")
    family = _IDENTIFIERS[checkpoint.config["model_type"]] if checkpoint.has_lid_embedding else family_of(checkpoint)
    try:
        return family(checkpoint, top_layer, compute)
    except KeyError as error:
        raise checkpoint.error(f"its config.json lacks {error}") from error

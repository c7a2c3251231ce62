"""Building the right encoder for a checkpoint, on the right device."""

from isogloss.encoders.checkpoint import Checkpoint
from isogloss.encoders.families.encoder import Encoder
from isogloss.encoders.families.speechbrain import EcapaEncoder, Wav2Vec2Identifier
from isogloss.encoders.families.wav2vec2 import Wav2Vec2Encoder
from isogloss.encoders.families.whisper import WhisperEncoder
from isogloss.encoders.operators.compute import Compute
from isogloss.errors import IsoglossError


def family_of(checkpoint: Checkpoint) -> type[WhisperEncoder | Wav2Vec2Encoder]:
    """Of a transformer."""
    return WhisperEncoder if checkpoint.config["model_type"] == "whisper" else Wav2Vec2Encoder


def load_encoder(checkpoint: Checkpoint, top_layer: int, compute: Compute) -> Encoder:
    """Layers above `top_layer` are never read."""
    if compute.precision == "int8" and compute.device.type != "cpu":
        raise IsoglossError("int8 runs on the CPU only. Use --precision auto, or --ngpu 0.")
    identifier = EcapaEncoder if checkpoint.config["model_type"] == "ecapa" else Wav2Vec2Identifier
    try:
        return (identifier if checkpoint.has_own_embedding else family_of(checkpoint))(checkpoint, top_layer, compute)
    except KeyError as error:
        raise checkpoint.error(f"its config.json lacks {error}") from error

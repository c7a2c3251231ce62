"""What the encoding benchmarks run on: speech, and full-sized encoders with random weights."""

from pathlib import Path

import numpy as np
import torch
from transformers import AutoModel, Wav2Vec2Config, WhisperConfig

from isogloss.audio.espeak import Voice, speak
from isogloss.audio.recording import SAMPLE_RATE

ARCHITECTURES = {
    "XLS-R-300M": Wav2Vec2Config(
        hidden_size=1024,
        num_hidden_layers=24,
        num_attention_heads=16,
        intermediate_size=4096,
        feat_extract_norm="layer",
        do_stable_layer_norm=True,
        conv_bias=True,
    ),
    "wav2vec2-base": Wav2Vec2Config(),
    "whisper-small": WhisperConfig(
        d_model=768, encoder_layers=12, encoder_attention_heads=12, encoder_ffn_dim=3072, decoder_layers=1
    ),
}
CLIP_SECONDS = {"5 s": (5, 5), "0.25 to 0.75 s": (0.25, 0.75)}
_TEXT = "The ferry left the harbour before dawn, carrying crates of apples, two goats and a sleeping musician. " * 3


def save_random(name: str, folder: Path) -> str:
    torch.manual_seed(0)
    AutoModel.from_config(ARCHITECTURES[name]).save_pretrained(folder / name)
    return str(folder / name)


def speech_clips(case: str, seconds: float) -> list[np.ndarray]:
    (shortest, longest), generator = CLIP_SECONDS[case], np.random.default_rng(0)
    speech = speak(_TEXT, Voice("en-us+m3"))[0]
    speech = speech + generator.normal(0, 1e-3, len(speech)).astype(np.float32)
    lengths = SAMPLE_RATE * generator.uniform(shortest, longest, round(2 * seconds / (shortest + longest)))
    return [speech[generator.integers(len(speech) - length) :][:length].copy() for length in lengths.astype(int)]


def lowest_cosine(first: list[np.ndarray], second: list[np.ndarray]) -> float:
    return float(torch.cosine_similarity(*(torch.from_numpy(np.array(one)) for one in (first, second))).min())

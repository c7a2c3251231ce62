"""Finding speech with Silero VAD."""

import functools
from importlib.metadata import distribution
from typing import TYPE_CHECKING

import numpy as np
from scipy.ndimage import binary_closing, binary_dilation, label

if TYPE_CHECKING:
    from onnxruntime import InferenceSession

FRAME = 512
"""Samples for each decision."""
_CONTEXT, _STATE = 64, (1, 1, 128)
# Importing the package would import torch, which takes longer than most corpora do.
_MODEL = "silero_vad/data/silero_vad_16k_sequence.onnx"
_LOUD_FRAMES_RMS = 0.1
# The model's own thresholds for the start and the end of speech.
_SURE, _POSSIBLE = 0.5, 0.35
# In frames. The margins keep weak fricatives, and the gaps are as long as a stop's closure.
_MARGIN, _LONGEST_GAP = 2, 3


def speech_frames(samples: np.ndarray) -> np.ndarray:
    """Whether each whole frame is speech, at whatever level it was recorded."""
    frames = samples[: len(samples) // FRAME * FRAME].reshape(-1, FRAME)
    if not frames.size or (loud := np.quantile(frames.std(1), 0.98)) < 1e-6:
        return np.zeros(len(frames), bool)
    probabilities = _probabilities((frames - frames.mean()) * np.float32(_LOUD_FRAMES_RMS / loud))
    runs, _ = label(probabilities > _POSSIBLE)
    speech = binary_dilation(np.isin(runs, runs[probabilities > _SURE]), iterations=_MARGIN)
    return speech | binary_closing(speech, np.ones(_LONGEST_GAP + 1))


def _probabilities(frames: np.ndarray) -> np.ndarray:
    contexts = np.concatenate([np.zeros((1, _CONTEXT), np.float32), frames[:-1, -_CONTEXT:]])
    state = np.zeros(_STATE, np.float32)
    inputs = {"input": np.concatenate([contexts, frames], axis=1), "h": state, "c": state}
    return _session().run(["speech_probs"], inputs)[0].ravel()


@functools.cache
def _session() -> InferenceSession:
    import onnxruntime

    options = onnxruntime.SessionOptions()
    options.inter_op_num_threads = options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(str(distribution("silero-vad").locate_file(_MODEL)), options)

"""The VoxLingua107 encoders against SpeechBrain's own modules, on random weights in the real file layout."""

import json
import sys

import numpy as np
import torch
import transformers
from speechbrain.lobes.features import Fbank
from speechbrain.lobes.models.ECAPA_TDNN import ECAPA_TDNN, AttentiveStatisticsPooling
from speechbrain.processing.features import InputNormalization
from speechbrain.utils.importutils import LazyModule

from helpers import RATE, noise, tiny_checkpoint
from isogloss.encoders.checkpoint import find_checkpoint
from isogloss.encoders.embedder import Embedder
from isogloss.encoders.views import views_of

# Its lazy stand-ins for optional packages raise when hypothesis or torch looks through sys.modules.
for _name in [name for name, module in sys.modules.items() if isinstance(module, LazyModule)]:
    del sys.modules[_name]

CLIPS = [
    noise(seconds, seed) * np.linspace(0, 1, round(seconds * RATE), dtype=np.float32)
    for seed, seconds in enumerate([0.5, 0.06, 2.3])
]


def randomised(module):
    torch.manual_seed(0)
    for name, tensor in module.state_dict().items():
        if tensor.is_floating_point():
            tensor.add_(0.05 * (torch.rand_like(tensor) if "running_var" in name else torch.randn_like(tensor)))
    return module.eval()


def embed(folder, device, clips=CLIPS):
    (folder / "custom.py").write_text("raise SystemExit('code from the model was run')")
    checkpoint = find_checkpoint(str(folder))
    [view] = views_of(checkpoint, ["last"], ["lid"])
    return [one.vectors[view] for one in Embedder(checkpoint, [view], "fp32", device).run(clips)]


@torch.inference_mode()
def test_ecapa(tmp_path, device):
    model = randomised(
        ECAPA_TDNN(60, lin_neurons=256, channels=[32, 32, 32, 32, 96], attention_channels=8, se_channels=8)
    )
    torch.save(model.state_dict(), tmp_path / "embedding_model.ckpt")
    normalise = InputNormalization(norm_type="sentence", std_norm=False)
    for clip, ours in zip(CLIPS, embed(tmp_path, device), strict=True):
        features = normalise(Fbank(n_mels=60)(torch.from_numpy(clip)[None]), torch.ones(1))
        np.testing.assert_allclose(ours, model(features)[0, 0], atol=2e-3, rtol=1e-3)
    assert np.isfinite(embed(tmp_path, device, [noise(0.025)])).all()


@torch.inference_mode()
def test_xls_r_with_attentive_pooling(tmp_path, device):
    encoder = transformers.AutoModel.from_pretrained(tiny_checkpoint("xls-r", tmp_path)).eval()
    (tmp_path / "model.safetensors").unlink()
    head = randomised(
        torch.nn.ModuleList([AttentiveStatisticsPooling(32, attention_channels=8), torch.nn.Linear(64, 5)])
    )
    torch.save({f"model.{name}": tensor for name, tensor in encoder.state_dict().items()}, tmp_path / "wav2vec2.ckpt")
    torch.save(head.state_dict(), tmp_path / "model.ckpt")
    for clip, ours in zip(CLIPS, embed(tmp_path, device), strict=True):
        frames = encoder(torch.layer_norm(torch.from_numpy(clip), clip.shape)[None]).last_hidden_state
        expected = head[0](torch.layer_norm(frames, frames.shape[1:]).transpose(1, 2))
        np.testing.assert_allclose(ours, expected[0, :, 0], atol=5e-3)
    (tmp_path / "config.json").write_text(json.dumps({"speechbrain_interface": "EncoderWav2vecClassifier"}))
    assert (find_checkpoint(str(tmp_path)).depth, find_checkpoint(str(tmp_path)).width) == (24, 1024)

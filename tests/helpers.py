import importlib.util
import json
import subprocess
import sys
from pathlib import Path

import numpy as np
import soundfile
import soxr

from isogloss import ROOT, commands
from isogloss.audio.espeak import Voice, speak

ISOGLOSS = Path(sys.executable).parent / "isogloss"
RATE = 16_000
_TINY = {
    "hidden_size": 32,
    "num_hidden_layers": 3,
    "num_attention_heads": 2,
    "intermediate_size": 48,
    "conv_dim": [16] * 7,
    "num_conv_pos_embeddings": 16,
    "num_conv_pos_embedding_groups": 4,
}
_STABLE = {"feat_extract_norm": "layer", "do_stable_layer_norm": True, "conv_bias": True}
ARCHITECTURES = {
    "base": ("Wav2Vec2", _TINY),
    "xls-r": ("Wav2Vec2", _TINY | _STABLE),
    "hubert": ("Hubert", _TINY | {"feat_proj_layer_norm": False}),
    "hubert-batch-norm": ("Hubert", _TINY | {"conv_pos_batch_norm": True}),
    "wavlm": ("WavLM", _TINY),
    "wavlm-large": ("WavLM", _TINY | _STABLE),
}


def command(*words, fails=False, **options):
    """Run a program as a user would. Whatever happens, it shows no traceback."""
    done = subprocess.run([str(word) for word in words], capture_output=True, text=True, **options)
    assert "Traceback" not in done.stderr, done.stderr
    assert bool(done.returncode) == fails, done.stderr
    return done


def isogloss(*words, **options):
    return command(ISOGLOSS, *words, **options)


def run_here(*words):
    """A step's command in this process, where it starts sooner and can be patched."""
    commands.run(list(map(str, words)))


def utility(name, *words, **options):
    return command(ROOT / "utils" / name, *words, **options)


def recipe_script(recipe, name="prepare"):
    """A module of a recipe's local/, which may import those beside it."""
    sys.path.insert(0, local := str(ROOT / "egs" / recipe / "local"))
    try:
        spec = importlib.util.spec_from_file_location(f"{recipe}_{name}", f"{local}/{name}.py")
        sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(module)
    finally:
        sys.path.remove(local)
    return module


def states(done):
    """What a run said of each line of the pipeline, such as {"embed": "up to date"}."""
    lines = [line.split(": ", 1) for line in (done.stderr + done.stdout).splitlines() if line.startswith("stage ")]
    return {stage.split()[2]: state for stage, state in lines}


def due(done):
    return {name: state for name, state in states(done).items() if not state.startswith(("up to date", "off"))}


def tiny_checkpoint(architecture, folder):
    """Random weights throughout: transformers starts biases at 0 and gains at 1, which would hide faults."""
    import torch
    import transformers

    family, sizes = ARCHITECTURES[architecture]
    torch.manual_seed(0)
    model = getattr(transformers, f"{family}Model")(getattr(transformers, f"{family}Config")(**sizes))
    for name, tensor in model.state_dict().items():
        if tensor.is_floating_point():
            tensor.add_(0.1 * (torch.rand_like(tensor) if "running_var" in name else torch.randn_like(tensor)))
    model.save_pretrained(folder)
    return folder


def noise(seconds, seed=0, rate=RATE):
    return np.random.default_rng(seed).normal(0, 0.1, round(seconds * rate)).astype(np.float32)


def talk(seconds, seed=0, rate=RATE):
    """Synthetic speech, of other words for each seed."""
    numbers = " ".join(map(str, np.random.default_rng(seed).integers(100, 1000, int(seconds) + 1)))
    return soxr.resample(speak(numbers, Voice(f"en-us+m{seed % 7 + 1}"))[0], RATE, rate)[: round(seconds * rate)]


def write_audio(path, samples, rate=RATE, **options):
    path.parent.mkdir(parents=True, exist_ok=True)
    soundfile.write(path, samples, rate, **options)
    return path


def write_files(folder, files):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return folder


def table(path):
    return {key: value for key, _, value in (line.partition(" ") for line in path.read_text().splitlines())}


def results(workdir):
    return json.loads((workdir / "exp" / "results.json").read_text())


def cosine(first, second):
    return float(first @ second / np.linalg.norm(first) / np.linalg.norm(second))

"""Choosing a torch device, and what arithmetic it has."""

import shutil

import torch

from isogloss.errors import IsoglossError


def pick_device(gpus: int, job: int = 1) -> torch.device:
    """Jobs take the GPUs in turn. A scheduler may show each job only its own."""
    if not gpus:
        return torch.device("cpu")
    if not torch.cuda.is_available():
        raise IsoglossError(f"--ngpu {gpus} needs a CUDA GPU, and none is visible. {_remedy()}")
    return use_gpu((job - 1) % min(gpus, torch.cuda.device_count()))


def use_gpu(number: int) -> torch.device:
    built_for = [int(name.removeprefix("sm_").rstrip("af")) for name in torch.cuda.get_arch_list() if "sm_" in name]
    if divmod(min(built_for, default=0), 10) > torch.cuda.get_device_capability(number):
        raise IsoglossError(f"the {torch.cuda.get_device_name(number)} is too old for this build of torch. {_remedy()}")
    torch.cuda.set_device(device := torch.device("cuda", number))
    # cuDNN's attention is compiled anew for each length of clip.
    torch.backends.cuda.enable_cudnn_sdp(False)
    return device


def _remedy() -> str:
    if not shutil.which("nvidia-smi"):
        return "Use --ngpu 0."
    return f"Use --ngpu 0, or replace torch {torch.__version__} with a build that suits the GPU: see docs/clusters.md."


def has_native_bf16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device) >= (8, 0)
    return torch.cpu._is_avx512_bf16_supported()


def has_fast_int8(device: torch.device) -> bool:
    return device.type == "cpu" and torch.backends.cpu.get_cpu_capability().startswith("AVX")


def bf16_on_gpu(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=device.type == "cuda" and has_native_bf16(device))

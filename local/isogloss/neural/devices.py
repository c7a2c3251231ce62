"""Choosing a torch device, and what arithmetic it has."""

import torch

from isogloss.errors import IsoglossError


def pick_device(gpus: int, job: int = 1) -> torch.device:
    """Jobs take the GPUs in turn. A scheduler may show each job only its own."""
    if not gpus:
        return torch.device("cpu")
    if not torch.cuda.is_available():
        raise IsoglossError(f"--ngpu {gpus} needs a CUDA GPU, and none is visible. Use --ngpu 0.")
    return use_gpu((job - 1) % min(gpus, torch.cuda.device_count()))


def use_gpu(number: int) -> torch.device:
    torch.cuda.set_device(device := torch.device("cuda", number))
    # cuDNN's attention is compiled anew for each length of clip.
    torch.backends.cuda.enable_cudnn_sdp(False)
    return device


def has_native_bf16(device: torch.device) -> bool:
    if device.type == "cuda":
        return torch.cuda.get_device_capability(device) >= (8, 0)
    return torch.cpu._is_avx512_bf16_supported()


def has_fast_int8(device: torch.device) -> bool:
    return device.type == "cpu" and torch.backends.cpu.get_cpu_capability().startswith("AVX")


def bf16_on_gpu(device: torch.device) -> torch.autocast:
    return torch.autocast(device.type, torch.bfloat16, enabled=device.type == "cuda" and has_native_bf16(device))

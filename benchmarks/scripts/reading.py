"""Data dirs as a short script reads them."""

from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

type Utterance = tuple[str, str, float, float]
"""Its name, file, start and end."""


def table(path: Path) -> dict[str, str]:
    return {key: value for key, _, value in (line.partition(" ") for line in path.read_text().splitlines())}


def utterances(data: Path) -> list[Utterance]:
    """From long to short, which keeps the padding small."""
    files = table(data / "wav.scp")
    if (data / "segments").exists():
        segments = {name: value.split() for name, value in table(data / "segments").items()}
        found = [(name, files[own[0]], float(own[1]), float(own[2])) for name, own in segments.items()]
    else:
        found = [(name, files[name], 0.0, float(seconds)) for name, seconds in table(data / "utt2dur").items()]
    return sorted(found, key=lambda one: one[2] - one[3])


def batches(found: list[Utterance], prepare: Callable[..., Any], size: int, workers: int = 0) -> Iterable[Any]:
    """Names and inputs, of 16 kHz audio."""
    import soundfile
    from torch.utils.data import DataLoader

    def collate(batch: list[Utterance]) -> tuple[list[str], Any]:
        spans = [(path, round(16_000 * start), round(16_000 * end)) for _, path, start, end in batch]
        clips = [soundfile.read(path, start=start, stop=stop, dtype="float32")[0] for path, start, stop in spans]
        return [name for name, *_ in batch], prepare(clips)

    return DataLoader(found, size, collate_fn=collate, num_workers=workers, pin_memory=workers > 0)

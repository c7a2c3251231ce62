"""The Python API: the commands of the same names, as functions. Bad input raises IsoglossError."""

import itertools
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from os import PathLike
from pathlib import Path

import numpy as np

from isogloss.audio.segments import AudioSegment, whole_file
from isogloss.classifier.answers import Answer, Identifier
from isogloss.did.results import FileScores
from isogloss.errors import AudioError, IsoglossError, raise_problems
from isogloss.mismatch.results import FindingRow, MismatchResults

__all__ = ["Answer", "IsoglossError", "embed", "identify", "identify_data", "identify_each", "mismatch", "score"]

type StrPath = str | PathLike[str]


def embed(
    audio: Sequence[StrPath],
    encoder: StrPath = "whisper-small",
    layer: int | str = "last",
    pooling: str = "mean",
    precision: str = "auto",
    gpu: bool = False,
) -> np.ndarray:
    """[files, width], in the order given."""
    from isogloss.data.arks import read_ark
    from isogloss.encoders.checkpoint import find_checkpoint
    from isogloss.encoders.extraction import Extraction
    from isogloss.encoders.settings import EmbedSettings
    from isogloss.encoders.views import views_of
    from isogloss.runtime.jobs import Job
    from isogloss.settings.conf import Conf

    conf, paths, segments = Conf(), {f"{n:012d}": Path(path) for n, path in enumerate(_several(audio))}, {}
    for name, value in {"layers": [layer], "pooling": [pooling], "precision": precision}.items():
        conf.set(f"embed.{name}", value, "embed()")
    settings, checkpoint = conf.get("embed", EmbedSettings), find_checkpoint(str(encoder))
    if len(views := views_of(checkpoint, settings.layers, settings.pooling)) > 1:
        raise IsoglossError("embed() gives one layer. Give its number, or last.")
    for key, path in paths.items():
        if isinstance(segment := _whole(path), str):
            raise IsoglossError(unusable(path, segment))
        segments[key] = segment
    with tempfile.TemporaryDirectory() as folder:
        (extraction := Extraction(segments, checkpoint, views, settings.precision, Path(folder))).compute(
            Job(gpus=int(gpu))
        )
        dropped = extraction.write_arks(Path(folder), Path(folder)).dropped
        raise_problems([unusable(paths[key], reason) for key, reason in dropped.items()])
        return np.array([vector for _, vector in read_ark(Path(folder, f"{views[0]}.ark"))])


def identify(
    model: StrPath, audio: Sequence[StrPath], equal_priors: bool = False, encoder: str | None = None, gpu: bool = False
) -> list[Answer]:
    """For each file, the probability of each variety. An answer also has `.variety`, and `.reason` if it is unknown."""
    answers = list(identify_each(model, _several(audio), equal_priors, encoder, gpu))
    raise_problems([unusable(path, one) for path, one in zip(audio, answers, strict=True) if isinstance(one, str)])
    return [one for one in answers if not isinstance(one, str)]


def identify_each(
    model: StrPath, audio: Iterable[StrPath], equal_priors: bool = False, encoder: str | None = None, gpu: bool = False
) -> Iterator[Answer | str]:
    """As `identify`, but file by file, and an unusable one gives its reason rather than an error."""
    identifier = _identifier(Path(model), equal_priors, encoder, gpu)
    return (one if isinstance(one, str) else identifier.decide(one) for one in identifier.weigh(map(_whole, audio)))


def identify_data(
    model: StrPath,
    data: StrPath,
    per_speaker: bool = False,
    equal_priors: bool = False,
    encoder: str | None = None,
    gpu: bool = False,
) -> Iterator[tuple[str, Answer | str]]:
    """Each utterance of a data dir, or each speaker, with an answer. An unusable utterance comes with its reason."""
    from isogloss.audio.utterances import load_utterances
    from isogloss.data.tables import invert

    tables, segments, dropped = load_utterances(Path(data), needed=["utt2spk"] * per_speaker)
    identifier = _identifier(Path(model), equal_priors, encoder, gpu)
    groups = invert(tables["utt2spk"]) if per_speaker else {utterance: [utterance] for utterance in tables.utterances}
    weighed = identifier.weigh(segments.get(u) or dropped[u] for utterances in groups.values() for u in utterances)
    for name, utterances in groups.items():
        found = dict(zip(utterances, weighed, strict=False))
        yield from ((utterance, one) for utterance, one in found.items() if isinstance(one, str))
        if usable := [one for one in found.values() if not isinstance(one, str)]:
            yield name, identifier.decide(list(itertools.chain(*usable)))


def mismatch(data: StrPath, canonical: StrPath, recognized: StrPath, out: StrPath, reference: str) -> list[FindingRow]:
    """The rows of out/findings.tsv, each with its examples."""
    from isogloss import commands
    from isogloss.runtime.text import read_record

    commands.run(["mismatch", f"--reference={reference}", "--", *map(str, (data, canonical, recognized, out))])
    results = read_record(Path(out, "results.json"), MismatchResults)
    if not results["default"]:
        raise IsoglossError(f"no sounds were tested: {results['untested']}.")
    return list(results["default"]["findings"])


def score(scores: StrPath, utt2lang: StrPath, against: StrPath | None = None) -> FileScores:
    """What `isogloss score --json` prints."""
    from isogloss.did.scoring import score_file

    return score_file(Path(scores), Path(utt2lang), Path(against) if against else None)


def unusable(path: StrPath, reason: str) -> str:
    return f"{path}: {reason}. Repair or replace the file."


def _several(audio: Sequence[StrPath]) -> Sequence[StrPath]:
    if isinstance(audio, str | PathLike):
        raise TypeError("audio is a list of files")
    return audio


def _whole(path: StrPath) -> AudioSegment | str:
    try:
        return whole_file(Path(path))
    except AudioError as error:
        return str(error)


def _identifier(model: Path, equal_priors: bool, encoder: str | None, gpu: bool) -> Identifier:
    from isogloss.data.models import model_kind

    if model_kind(model) == "did":
        from isogloss.did import identify as did

        return did.Identifier(model, int(gpu), equal_priors)
    from isogloss.classifier import identify as landscape

    return landscape.Identifier(model, encoder, int(gpu), equal_priors)

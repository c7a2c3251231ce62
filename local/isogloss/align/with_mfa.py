"""Forced alignment by MFA, with a model that it trains on the corpus itself or with a given one."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import soundfile

from isogloss.align.alignment import Alignment
from isogloss.audio.recording import SAMPLE_RATE
from isogloss.audio.segments import SegmentReader
from isogloss.audio.utterances import Utterances
from isogloss.data.praat import read_textgrid
from isogloss.errors import AudioError
from isogloss.phones import mfa
from isogloss.phones.lexicon import Lexicon, write_lexicon
from isogloss.runtime.machine import core_count
from isogloss.runtime.text import write_json, write_text

# MFA's own schedule is sized for hundreds of hours, and its later rounds add little to the boundaries.
_SCHEDULE = {
    "beam": 20,
    "retry_beam": 400,
    "training": [
        {"monophone": {"subset": 2000, "num_iterations": 25, "max_gaussians": 500, "boost_silence": 1.25}},
        {"triphone": {"subset": 10_000, "num_iterations": 15, "num_leaves": 500, "max_gaussians": 3000}},
    ],
}


def align_with_mfa(
    utterances: Utterances, model: str | None, scratch: Path, texts: Mapping[str, Sequence[str]], lexicon: Lexicon
) -> Iterator[tuple[str, Alignment | str]]:
    """MFA sees only plain names for files, speakers and words, so that its normalisation can change nothing."""
    data, segments, _ = utterances
    word_names = {word: _plain_name(number) for number, word in enumerate(sorted(lexicon))}
    speakers = {name: f"s{number}" for number, name in enumerate(sorted(set(data["utt2spk"].values())))}
    places = {u: Path(speakers[data["utt2spk"][u]], f"u{number}") for number, u in enumerate(sorted(texts))}
    spellings, failures = {name: word for word, name in word_names.items()}, {}
    with tempfile.TemporaryDirectory(dir=scratch) as private, SegmentReader() as reader:
        folder = Path(private).resolve()
        for utterance, place in places.items():
            try:
                samples = reader.read(segments[utterance])
            except AudioError as error:
                failures[utterance] = str(error)
                continue
            write_text(folder / "corpus" / f"{place}.lab", " ".join(word_names[word] for word in texts[utterance]))
            soundfile.write(folder / "corpus" / f"{place}.wav", samples.clip(-1, 1), SAMPLE_RATE, "PCM_16")
        write_lexicon(folder / "words.dict", {word_names[word]: variants for word, variants in lexicon.items()})
        _run(folder, model)
        for utterance, place in places.items():
            grid = folder / "aligned" / f"{place}.TextGrid"
            yield (
                utterance,
                _read(grid, spellings) if grid.exists() else failures.get(utterance, "MFA could not align it"),
            )


def _read(grid: Path, spellings: Mapping[str, str]) -> Alignment:
    tiers = {tier.name: tier.marks for tier in read_textgrid(grid)}
    words = [mark._replace(token=spellings[mark.token]) for mark in tiers["words"] if mark.token in spellings]
    return Alignment(tiers["phones"], words)


def _run(folder: Path, model: str | None) -> None:
    common: list[str | Path] = [folder / "corpus", folder / "words.dict"]
    if model:
        archive = mfa.fetch("acoustic", model) if model.startswith(mfa.RELEASED) else Path(model)
        mfa.metadata(archive, "align.mfa_model")
        # A model names its language, and that language's tokeniser would cut our names up.
        arguments = ["align", *common, archive, folder / "aligned", "--no_tokenization"]
    else:
        write_json(folder / "schedule.yaml", _SCHEDULE)
        arguments = ["train", *common, folder / "model.zip", "--output_directory", folder / "aligned"]
        arguments += ["--config_path", folder / "schedule.yaml"]
    remedy = "Check that the transcripts match the audio and the model's phones, or set align.aligner to ctc."
    mfa.run(folder / "work", "mfa", *arguments, "--num_jobs", str(core_count()), doing="MFA", remedy=remedy)


def _plain_name(number: int) -> str:
    return "w" + "".join("abcdefghij"[int(digit)] for digit in str(number))

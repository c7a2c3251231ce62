"""Stage 0 of the demo: every voice speaks every dialect, in sentences of its own."""

import itertools
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import soundfile
from dialects import DIALECTS
from phonemes import IPA, VOWELS, Phoneme, pronounce, scrambled
from pydantic import Field, NonNegativeInt, PositiveInt
from sentences import sentences, vocabulary

from isogloss.audio.espeak import Voice, speak
from isogloss.audio.recording import SAMPLE_RATE
from isogloss.corpora.script import run_script
from isogloss.data.ctm import Mark, write_ctm
from isogloss.data.sheets import write_sheet
from isogloss.runtime.progress import Progress
from isogloss.runtime.text import write_lines
from isogloss.settings import Section

_VARIANTS = {
    "f": ("f1", "f2", "f3", "f4", "f5", "Annie", "Andrea", "belinda", "linda", "steph"),
    "m": ("m1", "m2", "m3", "m4", "m5", "m6", "m7", "Michael", "Andy", "Gene"),
}
_STANDARD_VARIANTS = {
    "f": ("Alicia", "anika", "aunty", "grandma", "steph2", "steph3"),
    "m": ("m8", "Alex", "Denis", "Diogo", "Hugo", "Lee", "Mario", "Mike", "paul", "robert"),
}
_NOISE_DB = (-60, -45)


class Settings(Section):
    voices: Annotated[int, Field(ge=1, le=1000)]
    sentences: PositiveInt
    standard_voices: Annotated[int, Field(ge=1, le=1000)]
    standard_sentences: PositiveInt
    seed: NonNegativeInt


class _Studio:
    """No two of its recordings share a sentence."""

    def __init__(self, seed: int) -> None:
        self._generator, self._prompts = np.random.default_rng(seed), sentences(seed)
        self.lexicon = {word: pronounce(word) for word in vocabulary()}
        # espeak-ng does not report the first phoneme that a process speaks.
        speak("ready", Voice("en"))

    def record(
        self, out: Path, voices: Mapping[str, tuple[str, str]], varieties: Sequence[str], takes: int, nonsense: bool
    ) -> None:
        """`voices` gives each speaker's sex and espeak variant. Nonsense has phones, but no text."""
        generator, marks = self._generator, {}
        rows: list[tuple[str, ...]] = []
        (out / "wav").mkdir(parents=True, exist_ok=True)
        with Progress("synthesising", len(voices), "voices") as progress:
            for speaker, (sex, variant) in voices.items():
                voice = Voice(f"en+{variant}", int(generator.integers(145, 180)), int(generator.integers(35, 65)))
                noise = 10 ** (generator.uniform(*_NOISE_DB) / 20)
                for variety, take in itertools.product(varieties, range(takes)):
                    utterance, words = f"{speaker}-{variety}-{take + 1:03d}", next(self._prompts)
                    said = [DIALECTS[variety].say(self.lexicon[word]) for word in words]
                    if nonsense:
                        said, words = [scrambled(word, generator) for word in said], []
                    samples, marks[utterance] = _say(said, voice, len(rows))
                    samples = 0.5 * samples / np.abs(samples).max() + generator.normal(0, noise, len(samples))
                    soundfile.write(out / "wav" / f"{utterance}.wav", samples, SAMPLE_RATE, subtype="PCM_16")
                    rows.append(
                        (f"wav/{utterance}.wav", speaker, sex, variety, DIALECTS[variety].family, " ".join(words))
                    )
                progress.advance()
        write_sheet(out / "metadata.tsv", ("file", "speaker", "sex", "variety", "group", "text"), rows)
        write_ctm(out / "phones.ctm", marks)


def synthesise(out: Path, settings: Settings) -> None:
    """Other voices read nonsense for the phone recogniser, which would learn so small a vocabulary by heart."""
    studio = _Studio(settings.seed)
    studio.record(out, _voices("voice", _VARIANTS, settings.voices), list(DIALECTS), settings.sentences, nonsense=False)
    readers = _voices("reader", _STANDARD_VARIANTS, settings.standard_voices)
    studio.record(out / "standard", readers, ["standard"], settings.standard_sentences, nonsense=True)
    lexicon = studio.lexicon
    write_lines(out / "lexicon.txt", (f"{word}\t{' '.join(p.phone for p in said)}" for word, said in lexicon.items()))
    planted = [
        (variety, change.old, change.new, change.position, " ".join(change.before))
        for variety, dialect in DIALECTS.items()
        for change in dialect.changes
    ]
    write_sheet(out / "planted.tsv", ("variety", "canonical", "recognized", "position", "before"), planted)


def _voices(prefix: str, variants: Mapping[str, Sequence[str]], count: int) -> dict[str, tuple[str, str]]:
    sexes = ("fm"[number % 2] for number in range(count))
    return {f"{prefix}{n + 1:03d}": (sex, variants[sex][n // 2 % len(variants[sex])]) for n, sex in enumerate(sexes)}


def _say(words: Sequence[Sequence[Phoneme]], voice: Voice, seed: int) -> tuple[np.ndarray, list[Mark]]:
    """The marks are what espeak-ng said: in nonsense, it may add a glide."""
    # A short break before a vowel keeps espeak from adding a linking r or glide.
    written = [("_|" if word[0].phone in VOWELS else "") + "|".join(map(str, word)) for word in words]
    samples, sounds = speak(f"[[{' '.join(written)}]].", voice, seed)
    bare = [sound._replace(phoneme=sound.phoneme.lstrip("',")) for sound in sounds]
    marks = [Mark(IPA[phoneme], start, end) for phoneme, start, end in bare if phoneme in IPA]
    return samples, marks


if __name__ == "__main__":
    run_script(synthesise, Settings)

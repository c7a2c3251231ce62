"""Stage 0 of the demo: every voice speaks every dialect, in sentences of its own."""

import itertools
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated

import numpy as np
import soundfile
from pydantic import Field, PositiveInt

from isogloss.corpora.demo.dialects import DIALECTS
from isogloss.corpora.demo.phonemes import IPA, VOWELS, Phoneme, pronounce
from isogloss.corpora.demo.sentences import sentences, vocabulary
from isogloss.corpora.script import run_script
from isogloss.data.audio import SAMPLE_RATE
from isogloss.data.ctm import Mark, write_ctm
from isogloss.data.espeak import Voice, speak
from isogloss.data.sheets import write_sheet
from isogloss.data.text import write_lines
from isogloss.progress import Progress
from isogloss.settings import Section

_VARIANTS = {
    "f": ("f1", "f2", "f3", "f4", "f5", "Annie", "Andrea", "belinda", "linda", "steph"),
    "m": ("m1", "m2", "m3", "m4", "m5", "m6", "m7", "Michael", "Andy", "Gene"),
}
_NOISE_DB = (-60, -45)


class Settings(Section):
    voices: Annotated[int, Field(ge=1, le=1000)]
    sentences: PositiveInt


def synthesise(out: Path, settings: Settings) -> None:
    generator, prompts = np.random.default_rng(0), sentences(seed=0)
    lexicon = {word: pronounce(word) for word in vocabulary()}
    rows: list[tuple[str, ...]] = []
    marks = {}
    # espeak-ng does not report the first phoneme that a process speaks.
    speak("ready", Voice("en"))
    (out / "wav").mkdir(parents=True, exist_ok=True)
    with Progress("synthesising", settings.voices, "voices") as progress:
        for number in range(settings.voices):
            speaker, sex = f"voice{number + 1:03d}", "fm"[number % 2]
            variant = _VARIANTS[sex][number // 2 % len(_VARIANTS[sex])]
            voice = Voice(f"en+{variant}", int(generator.integers(145, 180)), int(generator.integers(35, 65)))
            noise = 10 ** (generator.uniform(*_NOISE_DB) / 20)
            for (variety, dialect), take in itertools.product(DIALECTS.items(), range(settings.sentences)):
                utterance, words = f"{speaker}-{variety}-{take + 1:03d}", next(prompts)
                samples, marks[utterance] = _say([dialect.say(lexicon[word]) for word in words], voice, len(rows))
                samples = 0.5 * samples / np.abs(samples).max() + generator.normal(0, noise, len(samples))
                soundfile.write(out / "wav" / f"{utterance}.wav", samples, SAMPLE_RATE, subtype="PCM_16")
                rows.append((f"wav/{utterance}.wav", speaker, sex, variety, dialect.family, " ".join(words)))
            progress.advance()
    write_sheet(out / "metadata.tsv", ("file", "speaker", "sex", "variety", "group", "text"), rows)
    write_ctm(out / "phones.ctm", marks)
    write_lines(out / "lexicon.txt", (f"{word}\t{' '.join(p.phone for p in said)}" for word, said in lexicon.items()))
    planted = [
        (variety, change.old, change.new, change.position, " ".join(change.before))
        for variety, dialect in DIALECTS.items()
        for change in dialect.changes
    ]
    write_sheet(out / "planted.tsv", ("variety", "canonical", "recognized", "position", "before"), planted)


def _say(words: Sequence[Sequence[Phoneme]], voice: Voice, seed: int) -> tuple[np.ndarray, list[Mark]]:
    # A short break before a vowel keeps espeak from adding a linking r or glide.
    written = [("_|" if word[0].phone in VOWELS else "") + "|".join(map(str, word)) for word in words]
    samples, sounds = speak(f"[[{' '.join(written)}]].", voice, seed)
    bare = [sound._replace(phoneme=sound.phoneme.lstrip("',")) for sound in sounds]
    marks = [Mark(IPA[phoneme], start, end) for phoneme, start, end in bare if phoneme in IPA]
    if [mark.token for mark in marks] != [phoneme.phone for word in words for phoneme in word]:
        raise RuntimeError(f"espeak-ng was asked for {written} and said {[sound.phoneme for sound in sounds]}")
    return samples, marks


if __name__ == "__main__":
    run_script(synthesise, Settings)

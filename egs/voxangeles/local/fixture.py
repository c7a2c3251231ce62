"""Writes a tiny invented corpus in VoxAngeles' layout, with its two encodings and its two sets of tier names."""

import sys
from pathlib import Path

from praatio import textgrid

from isogloss.corpora.invented import write_invented_speech

for language in ("aeb", "ajp", "hak"):
    for number in range(6):
        audio = Path(sys.argv[1], language, f"{language}-000-{number:03d}.wav")
        seconds = write_invented_speech(audio, rate=44_100)
        phones = [(0.1 * place, 0.1 * (place + 1), phone) for place, phone in enumerate("sɛvənb")]
        grid, path = textgrid.Textgrid(), audio.with_suffix(".TextGrid")
        grid.addTier(textgrid.IntervalTier("phones" if number % 2 else "phone", phones, 0, seconds))
        grid.save(str(path), "long_textgrid", includeBlankSpaces=True)
        path.write_text(path.read_text("utf-8"), "utf-16" if number % 3 else "utf-8")

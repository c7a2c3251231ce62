"""ADI-17: the lists of github.com/swshon/arabic-dialect-identification, with whole videos' audio or cut segments."""

from pathlib import Path

from isogloss.corpora.files import audio_by_stem
from isogloss.corpora.listing import Listing
from isogloss.corpora.script import run_script
from isogloss.data.datadir import Segment
from isogloss.data.tables import numbered_rows, read_table
from isogloss.errors import IsoglossError
from isogloss.settings import Section

_REMEDY = "Give --corpus a copy of github.com/swshon/arabic-dialect-identification, with the audio under it."


def prepare(corpus: Path, out: Path, _settings: Section) -> None:
    audio, listing = audio_by_stem(corpus), Listing()
    for split in ("train", "dev", "test"):
        if not (path := corpus / "data" / split / "segments").exists():
            raise IsoglossError(f"{path} is missing. {_REMEDY}")
        dialect_of = read_table(path.with_name("utt2lang"))
        for line, name, value in numbered_rows(path):
            try:
                segment = Segment.parse(value)
            except ValueError:
                listing.dropped[name] = f"{path}:{line} is not `segment video start end`"
                continue
            video = segment.recording
            if not (dialect := dialect_of.get(video)):
                listing.dropped[name] = f"utt2lang has no label for {video}"
            elif source := audio.get(name) or audio.get(video):
                whole = None if name in audio else segment
                listing.add(name, video, dialect, source, whole, utt2split=split, utt2source=video)
            else:
                listing.dropped[name] = "neither its audio nor its video's is in the corpus"
    listing.write(out, f"{corpus} holds no audio of the listed segments. {_REMEDY}")


if __name__ == "__main__":
    run_script(prepare, Section)

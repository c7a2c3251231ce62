"""VoxAngeles: <language>-<recording>-<word>.wav, each with a TextGrid of its phones."""

from pathlib import Path

from isogloss.corpora.files import audio_by_stem, files_in, stem_of
from isogloss.corpora.listing import Listing
from isogloss.corpora.script import run_script
from isogloss.data.labels import label_id
from isogloss.settings import Section


class Settings(Section):
    groups: dict[str, str]


def prepare(corpus: Path, out: Path, settings: Settings) -> None:
    grids, listing = {stem_of(path): path for path in files_in(corpus, [".textgrid"])}, Listing()
    for stem, path in audio_by_stem(corpus).items():
        names = [label_id(part) for part in stem.split("-")]
        if len(names) != 3:
            listing.dropped[label_id(stem)] = "its name is not language-recording-word"
            continue
        language, source = names[0], "-".join(names[:2])
        # The corpus names no speakers. One that is named as its source counts as unknown.
        listing.add(
            *("-".join(names), source, language, path),
            labels=grids.get(stem),
            utt2source=source,
            lang2group=settings.groups.get(language),
        )
    listing.write(out, f"{corpus} holds no WAV files. Unpack the zips of data/audited_aligned there.")


if __name__ == "__main__":
    run_script(prepare, Settings)

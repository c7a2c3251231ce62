"""Lists CORPUS/<variety>/<speaker>/<name>.wav. Rewrite it for your corpus."""

from pathlib import Path

from isogloss.corpora.files import files_in
from isogloss.corpora.listing import Listing
from isogloss.corpora.script import run_script
from isogloss.data.labels import label_id
from isogloss.settings import Section


class Settings(Section):
    """The keys under `corpus` in conf/default.yaml."""


def prepare(corpus: Path, out: Path, settings: Settings) -> None:
    listing = Listing()
    for path in files_in(corpus, [".wav"]):
        names = [label_id(part) for part in path.relative_to(corpus).with_suffix("").parts]
        if len(names) == 3:
            variety, speaker, name = names
            listing.add(f"{speaker}-{variety}-{name}", speaker, variety, path)
        else:
            listing.dropped["-".join(names)] = "it lies in no speaker's folder"
    listing.write(out, f"{corpus} holds no <variety>/<speaker>/<name>.wav files.")


if __name__ == "__main__":
    run_script(prepare, Settings)

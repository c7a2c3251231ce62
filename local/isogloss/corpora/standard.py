"""--standard-corpus: a separate corpus for the phone recogniser, in any layout that has transcripts."""

from pathlib import Path

from isogloss.corpora.files import anchor_paths, files_in
from isogloss.corpora.recipes import STANDARD_READERS, call_script, find_recipe
from isogloss.data.checks import load_data_dir
from isogloss.data.tables import read_table, write_table
from isogloss.errors import IsoglossError
from isogloss.phones.maps import PhoneMap


def list_standard_corpus(corpus: Path, out: Path, scratch: Path, is_mapped: bool) -> None:
    """Unless the recogniser's output `is_mapped`, TIMIT's closures and allophones would pass for changes."""
    if (corpus / "wav.scp").exists():
        transcripts = "phones" if (corpus / "phones").exists() else "text"
        data = load_data_dir(corpus, needed=("wav.scp", "utt2spk", transcripts))
        data.tables.setdefault("utt2lang", dict.fromkeys(data.utterances, "standard"))
        anchor_paths(data.tables, corpus)
        return data.write(out)
    names = [path.name.lower() for path in files_in(corpus, [".phn", ".txt"])]
    for ending, recipe in STANDARD_READERS.items():
        if any(name.endswith(ending) for name in names):
            call_script(find_recipe(recipe) / "local" / "data.sh", corpus, out, settings={}, scratch=scratch)
            if recipe == "timit" and not is_mapped:
                broaden, narrow = PhoneMap("english"), read_table(out / "phones")
                write_table(out / "phones", {name: " ".join(broaden(line.split())) for name, line in narrow.items()})
            return None
    raise IsoglossError(f"--standard-corpus {corpus} is not a Kaldi data dir, TIMIT, or folders with *.trans.txt.")

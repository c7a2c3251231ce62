"""--standard-corpus: a separate corpus for the phone recogniser, in any layout that has transcripts."""

from pathlib import Path

from isogloss.corpora.files import anchor_paths, files_in
from isogloss.corpora.recipes import STANDARD_READERS, call_script, find_recipe
from isogloss.data.checks import load_data_dir
from isogloss.errors import IsoglossError


def list_standard_corpus(corpus: Path, out: Path, scratch: Path) -> None:
    if (corpus / "wav.scp").exists():
        transcripts = "phones" if (corpus / "phones").exists() else "text"
        data = load_data_dir(corpus, needed=("wav.scp", "utt2spk", transcripts))
        data.tables.setdefault("utt2lang", dict.fromkeys(data.utterances, "standard"))
        anchor_paths(data.tables, corpus)
        return data.write(out)
    names = [path.name.lower() for path in files_in(corpus, [".phn", ".txt"])]
    for ending, recipe in STANDARD_READERS.items():
        if any(name.endswith(ending) for name in names):
            return call_script(find_recipe(recipe) / "local" / "data.sh", corpus, out, settings={}, scratch=scratch)
    raise IsoglossError(f"--standard-corpus {corpus} is not a Kaldi data dir, TIMIT, or folders with *.trans.txt.")

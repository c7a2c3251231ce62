"""--standard-corpus: a separate corpus for the phone recogniser, in any layout that has transcripts."""

from pathlib import Path

from isogloss.corpora import librispeech_style, timit
from isogloss.corpora.custom.kaldi import anchor_paths
from isogloss.data.checks import load_data_dir
from isogloss.errors import IsoglossError


def list_standard_corpus(corpus: Path, out: Path) -> None:
    if (corpus / "wav.scp").exists():
        data = load_data_dir(
            corpus, needed=("wav.scp", "utt2spk", "phones" if (corpus / "phones").exists() else "text")
        )
        data.tables.setdefault("utt2lang", dict.fromkeys(data.utterances, "standard"))
        anchor_paths(data.tables, corpus)
        data.write(out)
    elif any(timit.label_files(corpus)):
        timit.prepare(corpus, out)
    elif librispeech_style.transcript_files(corpus):
        librispeech_style.prepare(corpus, out)
    else:
        raise IsoglossError(f"--standard-corpus {corpus} is not a Kaldi data dir, TIMIT, or folders with *.trans.txt.")

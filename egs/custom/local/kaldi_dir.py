"""A Kaldi data dir, as it is. This is the one way for a command to reach wav.scp."""

from pathlib import Path

from isogloss.corpora.files import anchor_paths
from isogloss.data.checks import load_data_dir
from isogloss.data.datadir import Key
from isogloss.data.labels import safe_ids
from isogloss.data.sheets import write_sheet


def list_data_dir(corpus: Path, out: Path) -> None:
    data = load_data_dir(corpus, needed=("wav.scp", "utt2lang"))
    data.tables.setdefault("utt2spk", data.owners(Key.RECORDING))
    anchor_paths(data.tables, corpus)
    groups = data.tables.get("lang2group", {})
    variety, group = safe_ids([*data["utt2lang"].values(), *groups]), safe_ids(groups.values())
    data.tables["utt2lang"] = {utterance: variety[name] for utterance, name in data["utt2lang"].items()}
    if groups:
        data.tables["lang2group"] = {variety[name]: group[its_group] for name, its_group in groups.items()}
    data.write(out)
    rows = [
        (kind, safe, name) for kind, ids in {"variety": variety, "group": group}.items() for name, safe in ids.items()
    ]
    write_sheet(out / "names.tsv", ("kind", "id", "name"), rows)

"""A Kaldi data dir, as it is. This is the one way for a command to reach wav.scp."""

import re
from pathlib import Path

from isogloss.corpora.files import anchor_paths, files_in
from isogloss.corpora.listing import SHARED_FILES, Remarks
from isogloss.data.checks import load_data_dir
from isogloss.data.datadir import INVERSES, DataDir, Key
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
    Remarks([f"Layout: a Kaldi data dir, with {', '.join(sorted(data.tables))}"], _unused(corpus, data), {}).write(out)
    rows = [
        (kind, safe, name) for kind, ids in {"variety": variety, "group": group}.items() for name, safe in ids.items()
    ]
    write_sheet(out / "names.tsv", ("kind", "id", "name"), rows)


def _unused(corpus: Path, data: DataDir) -> dict[str, str]:
    """A file counts as used if a location holds its name, since a command may read it."""
    locations = " ".join([*data["wav.scp"].values(), *data.tables.get("labels.scp", {}).values()])
    named = {*re.split(r"""[\s/'"|:]+""", locations), *data.tables, *INVERSES, *SHARED_FILES}
    unused = (path for path in files_in(corpus) if not named.issuperset(re.split(r"""[\s'"|:]+""", path.name)))
    return {str(path.relative_to(corpus)): "the data dir does not name it" for path in unused}

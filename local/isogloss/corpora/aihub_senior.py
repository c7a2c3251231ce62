"""AI-Hub's free conversation of seniors (dataset 107): one JSON and one WAV an utterance, paired by their stem."""

import re
import unicodedata
from pathlib import Path

from isogloss.corpora.script import run_script
from isogloss.data.datadir import DataDir
from isogloss.data.labels import label_id
from isogloss.data.tables import Table, write_table
from isogloss.data.text import read_json
from isogloss.errors import IsoglossError
from isogloss.settings import Section, Several

_REGIONS = {
    "수도권": "standard",
    "경상": "gyeongsang",
    "전라": "jeolla",
    "충청": "chungcheong",
    "강원": "gangwon",
    "제주": "jeju",
}
_NAME = re.compile(r"_(?P<set>[^_]+)_(?P<sex>[FM])_(?P<id>[^_]+)_(?P<age>\d+)_(?P<region>[^_]+)_(?P<rest>.+)")
# A tag wraps words that were spoken, and a particle may follow it without a space.
_TAG = re.compile(r"\([A-Z]{2}:([^()]*)\)")


class Settings(Section):
    varieties: Several[str]


def prepare(corpus: Path, out: Path, settings: Settings) -> None:
    if unknown := set(settings.varieties) - set(_REGIONS.values()):
        raise IsoglossError(f"corpus.varieties has {min(unknown)}. Choose from: {', '.join(_REGIONS.values())}")
    files: dict[str, dict[str, Path]] = {}
    for path in corpus.rglob("[!.]*"):
        if path.suffix.lower() in (".json", ".wav"):
            files.setdefault(unicodedata.normalize("NFC", path.stem), {})[path.suffix.lower()] = path
    tables: dict[str, Table] = {name: {} for name in ("wav.scp", "utt2spk", "utt2lang", "text", "spk2gender")}
    dropped, excluded = {}, {}
    for stem, paths in files.items():
        if not (name := _NAME.search(stem)):
            dropped[label_id(stem)] = "its name does not give the speaker's sex, id, age and region"
            continue
        # Ids may be masked names, which several people share.
        speaker = label_id("_".join(name.group("region", "sex", "id", "age")))
        utterance, variety = f"{speaker}-{label_id(name['set'] + '_' + name['rest'])}", _REGIONS.get(name["region"])
        if variety not in settings.varieties:
            excluded[utterance] = f"{variety or name['region']} is not in corpus.varieties"
        elif len(paths) < 2:
            dropped[utterance] = f"it has no {'audio' if '.json' in paths else 'JSON label'}"
        elif (text := _transcript(paths[".json"])) is None:
            dropped[utterance] = f"{paths['.json'].name} is not UTF-8 JSON with 발화정보.stt"
        else:
            for file, value in {
                "wav.scp": paths[".wav"],
                "utt2spk": speaker,
                "utt2lang": variety,
                "text": text,
            }.items():
                tables[file][utterance] = str(value)
            tables["spk2gender"][speaker] = name["sex"].lower()
    if not tables["text"]:
        raise IsoglossError(
            f"{corpus} holds no labelled audio of corpus.varieties. Unpack both labels and audio there."
        )
    DataDir(tables).write(out)
    write_table(out / "dropped", dropped)
    write_table(out / "excluded", excluded)


def _transcript(label: Path) -> str | None:
    try:
        return " ".join(_TAG.sub(r"\1", read_json(label)["발화정보"]["stt"]).split())
    except (IsoglossError, KeyError, TypeError, ValueError):
        return None


if __name__ == "__main__":
    run_script(prepare, Settings)

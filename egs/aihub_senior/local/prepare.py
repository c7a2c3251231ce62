"""AI-Hub's free conversation of seniors (dataset 107): one JSON and one WAV an utterance, paired by their stem."""

import re
from pathlib import Path

from isogloss.corpora.files import audio_by_stem, files_in, stem_of
from isogloss.corpora.listing import Listing
from isogloss.corpora.script import run_script
from isogloss.data.labels import label_id
from isogloss.errors import IsoglossError
from isogloss.runtime.text import read_json
from isogloss.settings import Section, Several

REGIONS = {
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
    if unknown := set(settings.varieties) - set(REGIONS.values()):
        raise IsoglossError(f"corpus.varieties has {min(unknown)}. Choose from: {', '.join(REGIONS.values())}")
    audio, labels = audio_by_stem(corpus), {stem_of(path): path for path in files_in(corpus, [".json"])}
    listing = Listing()
    for stem in audio.keys() | labels.keys():
        if not (name := _NAME.search(stem)):
            listing.dropped[label_id(stem)] = "its name does not give the speaker's sex, id, age and region"
            continue
        # Ids may be masked names, which several people share.
        speaker = label_id("_".join(name.group("region", "sex", "id", "age")))
        utterance, variety = f"{speaker}-{label_id(name['set'] + '_' + name['rest'])}", REGIONS.get(name["region"])
        if variety not in settings.varieties:
            listing.excluded[utterance] = f"{variety or name['region']} is not in corpus.varieties"
        elif stem not in audio or stem not in labels:
            listing.dropped[utterance] = f"it has no {'audio' if stem in labels else 'JSON label'}"
        elif (text := _transcript(labels[stem])) is None:
            listing.dropped[utterance] = f"{labels[stem].name} is not UTF-8 JSON with 발화정보.stt"
        else:
            listing.add(utterance, speaker, str(variety), audio[stem], text=text, spk2gender=name["sex"].lower())
    listing.write(out, f"{corpus} holds no labelled audio of corpus.varieties. Unpack both labels and audio there.")


def _transcript(label: Path) -> str | None:
    try:
        return " ".join(_TAG.sub(r"\1", read_json(label)["발화정보"]["stt"]).split())
    except IsoglossError, KeyError, TypeError, ValueError:
        return None


if __name__ == "__main__":
    run_script(prepare, Settings)

"""The utterances of L2-ARCTIC that experts annotated: SPEAKER/{wav,annotation,transcript}/NAME.*"""

from pathlib import Path

from experts import expert_pairs

from isogloss.corpora.files import audio_by_stem, files_in
from isogloss.corpora.listing import Listing
from isogloss.corpora.script import run_script
from isogloss.errors import IsoglossError
from isogloss.runtime.text import read_text
from isogloss.settings import Listed, Section

_SPEAKERS = {
    "arabic": "ABA SKA YBAA ZHAA",
    "hindi": "ASI RRBI SVBI TNI",
    "korean": "HJK HKK YDCK YKWK",
    "mandarin": "BWC LXC NCC TXHC",
    "spanish": "EBVS ERMS MBMPS NJS",
    "vietnamese": "HQTV PNV THV TLV",
}
_LANGUAGE_OF = {speaker: language for language, speakers in _SPEAKERS.items() for speaker in speakers.split()}


class Settings(Section):
    design_speakers: Listed[str]


def prepare(corpus: Path, out: Path, settings: Settings) -> None:
    """`phones` are the experts' canonical ones. There is no data/train, so that nothing can learn from the corpus."""
    listing = Listing()
    for folder in sorted(path for path in corpus.iterdir() if path.name in _LANGUAGE_OF):
        grids = {path.stem: path for path in files_in(folder / "annotation", [".textgrid"])}
        for name, audio in audio_by_stem(folder / "wav").items():
            utterance, transcript = f"{folder.name.lower()}-{name}", folder / "transcript" / f"{name}.txt"
            if name not in grids:
                listing.excluded[utterance] = "no expert annotated it"
                continue
            try:
                phones = " ".join(canonical for canonical, _ in expert_pairs(grids[name]))
            except IsoglossError as error:
                listing.dropped[utterance] = str(error)
                continue
            listing.add(
                *(utterance, folder.name.lower(), _LANGUAGE_OF[folder.name], audio),
                labels=grids[name],
                text=read_text(transcript) if transcript.exists() else None,
                phones=phones,
                utt2split="dev" if folder.name in settings.design_speakers else "test",
            )
    listing.write(out, f"{corpus} holds no annotated utterances. Give the folder with ASI, HJK and the others.")


if __name__ == "__main__":
    run_script(prepare, Settings)

"""Stage 1 of the custom recipe: find the corpus's layout, list its utterances, and account for every file."""

import shutil
from collections.abc import Mapping, Sequence
from pathlib import Path

from account import Account
from identities import add_items, with_distinct_speakers
from item import Item
from kaldi_dir import list_data_dir
from layout import labelled_items, named_tables
from options import Settings
from pairing import pair_files
from sidecars import annotated

from isogloss.audio.recording import AUDIO_SUFFIXES
from isogloss.corpora.files import files_in
from isogloss.corpora.listing import SHARED_FILES, Listing
from isogloss.corpora.script import run_script
from isogloss.data.labels import label_id, safe_ids
from isogloss.data.sheets import write_sheet
from isogloss.errors import IsoglossError, raise_problems

_LAYOUTS = (
    "Give a Kaldi data dir, audio with a table named metadata, or variety/speaker/file folders; see docs/own_corpus.md."
)
# ELAN's preferences, and what Windows leaves in folders.
_LITTER = ("*.pfsx", "thumbs.db", "desktop.ini", "readme*", "licen[sc]e*", "copying")


def prepare(corpus: Path, out: Path, settings: Settings) -> None:
    """A table wins over a wav.scp beside it, so that a corpus that looks like a table cannot run commands."""
    is_data_dir = (corpus / "wav.scp").exists() and not (
        settings.table or named_tables(corpus, [*corpus.iterdir()], settings)
    )
    if is_data_dir and any((corpus / name).exists() for name in ("utt2lang", "utt2spk")):
        list_data_dir(corpus, out)
    else:
        files = [path for path in files_in(corpus) if not path.name.startswith("~$")]
        audio = [path for path in files if path.suffix.lower() in AUDIO_SUFFIXES]
        if is_data_dir and not audio:
            list_data_dir(corpus, out)
        else:
            _list_audio(Account(corpus, Listing()), files, audio, out, settings)
    for name in SHARED_FILES:
        if (corpus / name).is_file():
            shutil.copyfile(corpus / name, out / name)


def _list_audio(account: Account, files: list[Path], audio: list[Path], out: Path, settings: Settings) -> None:
    corpus, listing = account.corpus, account.listing
    if not (audio or named_tables(corpus, files, settings)):
        raise IsoglossError(f"{corpus} holds no audio or video files. {_LAYOUTS}")
    account.used |= {corpus / name for name in SHARED_FILES}
    rows: dict[Path, dict[Item, Item]] = {}
    for item in labelled_items(files, audio, settings, account):
        # A repeated row counts once.
        rows.setdefault(item.audio, {})[item._replace(origin="")] = item
    sidecars, items = pair_files(files, audio, rows, account), list[Item]()
    for path, of_file in rows.items():
        try:
            items += annotated(list(of_file.values()), sidecars.get(path, {}), settings.tiers, account)
        except IsoglossError as error:
            account.problems.append(str(error))
    raise_problems(account.problems)
    names = {path: account.name(path) for path in [*audio, *rows, *account.excluded]}
    ids = {"recording": safe_ids(names.values(), exact=True)}
    recordings = {path: ids["recording"][name] for path, name in names.items()}
    ids |= add_items(listing, with_distinct_speakers(items, settings.speakers), recordings)
    account.used |= {item.audio for item in items}
    _settle(account, files, recordings)
    listing.write(out, f"{corpus} holds no audio with a variety. {_LAYOUTS}")
    named = [(kind, safe, name) for kind, of_kind in ids.items() for name, safe in of_kind.items() if name]
    write_sheet(out / "names.tsv", ("kind", "id", "name"), named)


def _settle(account: Account, files: Sequence[Path], recordings: Mapping[Path, str]) -> None:
    """What is not in use goes into the listing, with its reason."""
    listing = account.listing
    for audio, parts in account.excluded.items():
        listing.excluded |= {f"{recordings[audio]}-{label_id(part)}": reason for part, reason in parts.items()}
    for path in (path for path in files if path not in account.used):
        reason = next(iter(account.excluded.get(path, {}).values()), None) or account.passed_over.get(path)
        if path in recordings:
            reason = reason or "the same recording is there in another format"
            if path not in account.excluded:
                listing.excluded[recordings[path]] = reason
        if not any(Path(path.name.lower()).match(pattern) for pattern in _LITTER):
            listing.unused[account.name(path)] = reason or "isogloss reads no such file here"
    account.close()


if __name__ == "__main__":
    run_script(prepare, Settings)

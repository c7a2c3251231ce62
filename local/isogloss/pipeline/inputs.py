"""Each stage's inputs from outside the workdir, as values that change whenever the inputs do."""

from collections.abc import Iterable
from pathlib import Path

from isogloss.data.tables import read_table
from isogloss.did.settings import feature_kinds
from isogloss.encoders.checkpoint import find_checkpoint
from isogloss.encoders.settings import ENCODING_REVISION
from isogloss.phones.maps import map_file
from isogloss.pipeline.obstacles import aligns_by_ctc, uses_labels
from isogloss.pipeline.run import Run
from isogloss.runtime.digests import audio_state, content_digest, file_digest, files_under, stat_digest

# These stages are too dear to redo for each change to the source. Raise a number when a change alters the output.
TRAINING_REVISION = ALIGNMENT_REVISION = 1
FEATURE_REVISION = UNSUPERVISED_REVISION = DID_REVISION = 1


def audio_digest(wav_scp: Path) -> str:
    return audio_state(read_table(wav_scp).values() if wav_scp.exists() else ())


def download(run: Run) -> object:
    return file_digest(run.recipe / "local" / "download.sh")


def corpus(run: Run) -> object:
    folders = filter(None, [run.corpus_folder(), run.standard_corpus])
    files = (f"{folder}/{name}" for folder in folders for name in files_under(folder))
    return content_digest(run.recipe / "local"), stat_digest(files)


def embed(run: Run) -> object:
    encoder = find_checkpoint(run.settings.embed.encoder)
    return ENCODING_REVISION, encoder.identity, audio_digest(run.workdir / "data" / "all" / "wav.scp")


def g2p(run: Run) -> object:
    settings = run.settings.g2p
    return _files([settings.dictionary, settings.model]), _maps([settings.phone_map])


def train_recognizer(run: Run) -> object:
    return TRAINING_REVISION, find_checkpoint(run.settings.recognizer.encoder).identity, _audio(run, "train", "dev")


def recognize(run: Run) -> object:
    settings = run.settings.recognize
    name = settings.model
    model = name and (content_digest(Path(name)) if Path(name).is_dir() else find_checkpoint(name).identity)
    maps = _maps([settings.phone_map, settings.scoring_map])
    return ENCODING_REVISION, model, maps, _audio(run, "test", "analysis"), aligns_by_ctc(run)


def align(run: Run) -> object:
    settings, data = run.settings, run.workdir / "data" / "all"
    by_words = None if uses_labels(run) else (settings.g2p.model_dump(), g2p(run), _files([settings.align.mfa_model]))
    by_ctc = (settings.recognize.model_dump(), recognize(run)) if aligns_by_ctc(run) else None
    files = [audio_digest(data / name) for name in ("wav.scp", "labels.scp")]
    return ALIGNMENT_REVISION, files, _maps(settings.align.phone_maps), by_words, by_ctc


def quinphones(run: Run) -> object:
    settings = run.settings.quinphones
    encoders = [find_checkpoint(name).identity for name in (settings.encoder, *settings.map_encoders)]
    return ENCODING_REVISION, encoders, audio_digest(run.workdir / "data" / "all" / "wav.scp")


def probe(run: Run) -> object:
    return _files([run.settings.probe.questions])


def channel(run: Run) -> object:
    return FEATURE_REVISION, str(run.workdir), audio_digest(run.workdir / "data" / "all" / "wav.scp")


def features(run: Run) -> object:
    return channel(run), feature_kinds(run.settings.did.systems)


def unsupervised(_run: Run) -> object:
    return UNSUPERVISED_REVISION


def train_did(_run: Run) -> object:
    return DID_REVISION


def report(run: Run) -> object:
    return _files([str(run.recipe / "published.yaml")])


def _files(names: Iterable[str | None]) -> list[str]:
    return [file_digest(Path(name)) for name in names if name and Path(name).is_file()]


def _maps(names: Iterable[str | None]) -> list[str]:
    return [file_digest(map_file(name)) for name in names if name]


def _audio(run: Run, *sets: str) -> list[str]:
    return [audio_digest(run.workdir / "exp" / "g2p" / name / "wav.scp") for name in sets]

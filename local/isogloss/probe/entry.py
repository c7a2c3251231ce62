"""The probe's two ways in: a user's own vectors, or the quinphones of stage 9."""

from collections.abc import Mapping
from functools import partial
from pathlib import Path

import numpy as np

from isogloss.confounds.controls import Controls, listen
from isogloss.data.arks import read_ark, read_vectors
from isogloss.data.checks import load_data_dir
from isogloss.data.datadir import DataDir
from isogloss.data.dropped import record_dropped
from isogloss.data.tables import invert, read_keys
from isogloss.encoders.store import Store
from isogloss.encoders.views import View
from isogloss.errors import IsoglossError
from isogloss.probe.analysis import Probe
from isogloss.probe.mapped import mapped_utterances
from isogloss.probe.results import MapPoint, ProbeResults, UtteranceMap
from isogloss.probe.settings import ProbeSettings

_PERPLEXITY = 30


def probe_files(data_dir: Path, scp: Path, out: Path, settings: ProbeSettings, seed: int) -> ProbeResults:
    data, listed = load_data_dir(data_dir, needed=("utt2spk", "utt2lang")), set(read_keys(scp))
    if listed.isdisjoint(data["utt2spk"]):
        raise IsoglossError(f"{scp}:1: no line starts with an utterance of {data_dir}. Give the scp of that data dir.")
    dropped = {name: f"{scp.name} has no vector for it" for name in data.utterances if name not in listed}
    record_dropped(out / "dropped", dropped, len(data.utterances), max_fraction=1)
    data = data.subset(listed & data["utt2spk"].keys()) if dropped else data
    controls = Controls.of(data, listen(data, data_dir))
    probe = Probe(data, _questions(settings, data_dir), settings, seed, controls)
    return probe.run({scp.stem: partial(read_vectors, scp, data.utterances)}, scp.stem, out)


def probe_store(data_dir: Path, store_dir: Path, out: Path, settings: ProbeSettings, seed: int) -> ProbeResults:
    data, store = load_data_dir(data_dir, needed=("utt2spk", "utt2lang")), Store(store_dir)
    if "usual_view" not in store.description:
        raise IsoglossError(f"{store_dir} is no folder of `isogloss quinphones`. Give one of its scp files.")
    if absent := set(store.snippets["utt2uniq"].values()) - data["utt2spk"].keys():
        raise IsoglossError(f"{store_dir} holds {min(absent)}, which {data_dir} lacks. Give the data dir it is from.")
    source = store.snippets["utt2uniq"]
    controls = Controls.of(data, listen(data, data_dir))
    controls.row_of = {chunk: controls.row_of[utterance] for chunk, utterance in source.items()}
    inherited = data.tables.keys() & {"utt2spk", "utt2lang", "utt2source", "utt2voice"}
    labels = {name: {chunk: data[name][u] for chunk, u in source.items() if u in data[name]} for name in inherited}
    usual = View(*store.description["usual_view"])
    main = usual if settings.layer == "auto" else View(settings.layer, "mean")
    if main not in store.views:
        raise IsoglossError(f"layer {main.layer} was not embedded. Add it to quinphones.layers, or change probe.layer.")
    probe = Probe(DataDir(store.snippets.tables | labels), _questions(settings, data_dir), settings, seed, controls)
    results = probe.run({str(view): partial(_chunk_vectors, store, view) for view in store.views}, str(main), out)
    results["encoder"], results["views"] = store.description["encoder"], store.description["views"]
    results["maps"] = _maps(data, store, main)
    return results


def _chunk_vectors(store: Store, view: View) -> np.ndarray:
    return _comparable(store.vectors(view), view)


def _comparable(vectors: np.ndarray, view: View) -> np.ndarray:
    """A few huge dimensions of a transformer layer would decide every distance. A trained embedding stays as it is."""
    if view.pooling != "lid":
        vectors -= vectors.mean(0)
        vectors /= np.sqrt(np.einsum("ij,ij->j", vectors, vectors) / len(vectors)) + 1e-12
    return vectors


def _questions(settings: ProbeSettings, folder: Path) -> Path | None:
    default = folder / "questions.hed"
    return Path(settings.questions) if settings.questions else default if default.exists() else None


def _maps(data: DataDir, store: Store, main: View) -> list[UtteranceMap]:
    """Without encoders of its own, the figure shows the mean of each utterance's chunks."""
    maps = []
    for folder in sorted(store.folder.glob("map[0-9]*")):
        about = Store(folder).description
        view = View(*about["usual_view"])
        vectors = dict(read_ark(folder / f"{view}.ark"))
        maps.append(_map(about["encoder"]["name"], vectors, view, data))
    if not maps:
        chunks, rows = (
            invert(store.snippets["utt2uniq"]),
            dict(zip(store.snippets.utterances, store.vectors(main), strict=True)),
        )
        means = {
            u: np.mean([rows[chunk] for chunk in chunks[u]], axis=0) for u in mapped_utterances(data) if u in chunks
        }
        maps.append(_map(f"{store.description['encoder']['name']}, mean of chunks", means, main, data))
    return [one for one in maps if one["points"]]


def _map(title: str, vectors: Mapping[str, np.ndarray], view: View, data: DataDir) -> UtteranceMap:
    from sklearn.manifold import TSNE

    points, sexes = list[MapPoint](), data.sexes
    if len(vectors) > 3:
        tsne = TSNE(perplexity=min(_PERPLEXITY, (len(vectors) - 1) / 3), random_state=0, n_jobs=1)
        places = tsne.fit_transform(_comparable(np.stack(list(vectors.values())), view))
        for utterance, place in zip(vectors, places.tolist(), strict=True):
            speaker = data["utt2spk"][utterance]
            sex = sexes.get(speaker, "unknown")
            points.append({"place": place, "variety": data["utt2lang"][utterance], "speaker": speaker, "sex": sex})
    return {"title": title, "points": points}

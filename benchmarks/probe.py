"""`isogloss probe`, whole, beside one FAISS IndexFlatL2 search, at the paper's size on simulated embeddings."""

import argparse
import json
import sys
import tempfile
import time
from pathlib import Path

import faiss
import numpy as np

import clusters
from isogloss.pipeline.settings import all_settings
from isogloss.probe.paper import paper_results, split
from isogloss.probe.targets import Targets
from isogloss.settings.conf import Conf
from timing import machine, time_command, verdict


def main() -> bool:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--chunks", type=int, default=206_120)
    settings = all_settings(Conf()).probe
    data, vectors = clusters.embeddings(parser.parse_args().chunks, 2048, speakers=16, strengths=(0.7, 0.4, 0.3))
    with tempfile.TemporaryDirectory() as name:
        clusters.write(folder := Path(name), data, vectors)
        seconds, gigabytes = time_command("probe", folder, folder / "vectors.scp", folder / "out")
        found = json.loads((folder / "out" / "results.json").read_text())
    targets = Targets.of(data, None)
    parts, index = split(targets, settings.test_share, seed=0), faiss.IndexFlatL2(vectors.shape[1])
    index.add(vectors[parts.train])
    started = time.perf_counter()
    neighbours = parts.train[index.search(vectors[parts.test], settings.k)[1]]
    theirs, exact = time.perf_counter() - started, paper_results(targets, parts, neighbours, settings, seed=0)
    ours_f1, exact_f1 = (np.array([one["f1"] for one in side["features"]]) for side in (found["paper"], exact))
    print(f"{machine()}: {len(parts.train):,} training vectors, {len(parts.test):,} queries, {len(ours_f1)} features")
    print(f"isogloss probe: {seconds:.1f} s, recall in its trial {found['search_recall']}; FAISS: {theirs:.1f} s")
    print(f"mean F1 {ours_f1.mean():.4f}, exact {exact_f1.mean():.4f}")
    met = [verdict("times FAISS", theirs / seconds, 3), verdict("GB", gigabytes, 4, at_most=True)]
    return verdict("difference in mean F1", abs(ours_f1.mean() - exact_f1.mean()), 0.005, at_most=True) and all(met)


if __name__ == "__main__":
    sys.exit(not main())

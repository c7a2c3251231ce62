"""The probe, in words, tables and figures."""

from collections.abc import Iterator

import numpy as np

from isogloss.probe.results import DefaultResults, PaperResults, ProbeResults
from isogloss.report.document import Block, Figure, Heading, Paragraph, Table, matrix_figure
from isogloss.report.figures import probe as figures
from isogloss.report.sections import controls
from isogloss.runtime.provenance import Skipped
from isogloss.stats.intervals import with_interval

_SOURCES = {"labels": "the corpus's own labels", "mfa": "MFA", "ctc": "CTC forced alignment"}
_GROUPS = {"phone": "which phones", "class": "their articulation", "variety": "the variety", "speaker": "the speaker"}
_MOST_RANKED = 5


def summary(results: ProbeResults) -> Iterator[Block]:
    default = results["default"]
    if "skipped" in default:
        yield Paragraph(f"The probe could not keep speakers apart: {default['skipped']}.", warning=True)
    elif default["groups"]:
        scores = ", ".join(
            f"{_GROUPS[group]} {with_interval(one['score'], '.2f')}" for group, one in default["groups"].items()
        )
        yield Paragraph(f"From 0 by chance to 1: {scores}.", question="What does the embedding of a few phones reveal?")
    if "skipped" not in default and "claim" in default:
        yield from controls.summary(default["claim"], "Do a few phones at a time reveal the variety?")


def section(results: ProbeResults) -> Iterator[Block]:
    alignment, default, paper = results.get("alignment"), results["default"], results["paper"]
    cut = f", cut by {_SOURCES[alignment['source']]}," if alignment else ""
    how = f"each embedded on their own by {results['encoder']['name']}" if "encoder" in results else "given as vectors"
    yield Paragraph(
        f"{results['chunks']:,} chunks{cut} were {how}. Figures are for {results['view']}, with k = {results['k']}."
    )
    if error := alignment and alignment.get("boundary_error"):
        yield Paragraph(
            "Against the corpus's labels for {onsets:,} test onsets, the aligner is off by {mean_ms:.1f} ms "
            "on average (median {median_ms:.1f} ms), with {within_20_ms:.0%} within 20 ms.".format(**error)
        )
    rows = []
    by_default = {} if "skipped" in default else default["groups"]
    by_paper = {} if "skipped" in paper else paper["groups"]
    for group in dict.fromkeys([*by_default, *by_paper]):
        ours, theirs = by_default.get(group), by_paper.get(group)
        cells = (ours["features"], with_interval(ours["score"])) if ours else (0, "")
        rows.append(
            (
                group,
                *cells,
                *((theirs["features"], "{mean:.2f} ± {deviation:.2f}".format(**theirs)) if theirs else (0, "")),
            )
        )
    yield Table(
        ("group", "features", "default: hits less false alarms", "features", "paper: F1 less the dummy's"), rows
    )
    if "skipped" not in default:
        yield from _default(results, default)
    yield from _paper(results, paper)


def _default(results: ProbeResults, default: DefaultResults) -> Iterator[Block]:
    yield Heading("With neighbours from other speakers", 3)
    scaled = ", scaled down for so small a corpus" if default["scaled_down"] else ""
    yield Paragraph(
        "The speaker probe takes its neighbours from other utterances instead. A feature needs "
        f"{default['min_instances']} chunks with it and as many without{scaled}. {len(default['dropped'])} features "
        "were dropped; exp/probe/dropped_features.tsv says why."
    )
    yield from controls.table(default["claim"]) if "claim" in default else ()
    if not default["features"]:
        return
    if len(results.get("views", ())) > 1:
        yield Figure(
            "probe_layers",
            figures.layers(results["views"], list(results["layers"].values())),
            "Each group's mean score by layer, with 95% intervals.",
        )
    yield Figure(
        "probe_features",
        figures.sorted_bars(default["features"], "hits less false alarms"),
        "Each feature, with its 95% interval.",
    )
    rows = [
        (variety, ", ".join(f"{one['phone']} {one['score']['value']:.2f}" for one in phones[:_MOST_RANKED]))
        for variety, phones in default["separating_phones"].items()
        if phones
    ]
    if rows:
        yield Table(("variety", "its score among the chunks that hold a phone, surest first"), rows, text_columns=2)


def _paper(results: ProbeResults, paper: PaperResults | Skipped) -> Iterator[Block]:
    yield Heading("The paper's protocol", 3)
    if "skipped" in paper:
        yield Paragraph(f"Not run: {paper['skipped']}.")
    else:
        yield Paragraph(
            f"As in Gutscher and Pucher: {paper['train']:,} training and {paper['test']:,} test chunks, split by "
            f"utterance, so a voice can pass for its variety. {len(paper['dropped'])} features were dropped, for under "
            f"{paper['min_instances']} training instances or for want of test chunks."
        )
        if paper["features"]:
            yield Figure(
                "probe_paper_features",
                figures.sorted_bars(paper["features"], "F1 less the dummy's"),
                "Each feature, as in the paper's Figures 4 to 6.",
            )
    if results.get("maps"):
        yield Figure(
            "probe_tsne", figures.tsne_maps(results["maps"]), "t-SNE of up to 100 utterances a variety (Figure 2)."
        )
    sets = {variety: set(phones) for variety, phones in results["phone_sets"].items()}
    if len(sets) > 1:
        shared = np.array([[len(first & second) for second in sets.values()] for first in sets.values()], float)
        unique_phones = {
            name: phones.difference(*(other for key, other in sets.items() if key != name))
            for name, phones in sets.items()
        }
        unique = (
            "; ".join(f"{name}: {' '.join(sorted(phones))}" for name, phones in unique_phones.items() if phones)
            or "none"
        )
        caption = f"Phones that two varieties share (Figure 3). Those of one variety alone: {unique}."
        yield matrix_figure("probe_phone_sets", shared, list(sets), ("", ""), caption)

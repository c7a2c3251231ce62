"""The landscape's default protocol, in words, tables and figures."""

from collections import Counter
from collections.abc import Iterator

import numpy as np

from isogloss.data.audit import some_of
from isogloss.landscape.results import Distances, Identification, LandscapeResults
from isogloss.report.document import Block, Figure, Heading, Paragraph, Table, matrix_figure
from isogloss.report.figures import landscape as figures
from isogloss.report.sections import controls
from isogloss.report.sections.landscape_paper import paper_blocks
from isogloss.stats.intervals import Classification, with_interval

_MOST_MEMBERS_SHOWN, _FIRM_SUPPORT = 6, 0.7


def summary(results: LandscapeResults) -> Iterator[Block]:
    if results["shuffled"]:
        yield Paragraph("This is a control run: the labels were shuffled between speakers.", warning=True)
    default, claim, distances = results["default"], results.get("claim"), _worth_showing(results)
    if default:
        snippet, recording = default["snippet"], default["recording"]
        question = f"Can the {len(default['varieties'])} varieties be told apart?"
        accuracies = (
            f"For {default['disjoint']}s that it "
            f"has not heard, a classifier names the right one for {with_interval(snippet['accuracy'], '.0%')} of short "
            f"snippets, and {with_interval(recording['accuracy'], '.0%')} of whole recordings. With all varieties "
            f"counting alike, its macro-F1 per snippet is {snippet['macro_f1']['value']:.2f}, against "
            f"{snippet['chance']:.2f} by guessing. Brackets give 95% intervals."
        )
        if claim:
            yield from controls.summary(claim, question, accuracies)
        else:
            yield Paragraph(f"{accuracies} {controls.UNCONTROLLED}", True, question)
        if default["disjoint"] != "speaker":
            yield Paragraph("The corpus does not name every speaker, so recordings were grouped by voice.")
    if distances and len(distances["varieties"]) > 2:
        closest = distances["tree"]["branches"][0]
        lead = (
            "The closest pair is" if closest["support"] >= _FIRM_SUPPORT else "No pair is clearly closest. First come"
        )
        yield Paragraph(
            f"{lead} {' and '.join(closest['varieties'])}. "
            f"They form a branch of their own in {closest['support']:.0%} of resamples of the speakers.",
            question="Which varieties are close?",
        )
    if thin := results["thin_varieties"]:
        mapped = " Their distances, and the saved model's answers for them, may reflect voices and microphones."
        yield Paragraph(
            f"Too few speakers for a test on unheard ones: {some_of(thin)}. No finding covers them. To settle it, "
            f"record three or more speakers of each.{mapped * bool(results['shared_speakers'])}",
            warning=True,
        )
    if left_out := results["varieties_left_out"]:
        yield Paragraph(f"Left out for lack of speech: {some_of(left_out)}.", warning=True)


def section(results: LandscapeResults) -> Iterator[Block]:
    cleaned = "It heard the audio as recorded."
    if band := results.get("band"):
        cleaned = f"It heard the speech alone, at one level and colour, from {band[0]:g} to {band[1]:g} Hz."
    yield Paragraph(
        f"The encoder is {results['encoder']['name']}, run in {' and '.join(results['precisions'])}. {cleaned} Of "
        f"{results['snippets']:,} snippets, {results['snippets_skipped']:,} were skipped; "
        "exp/landscape/skipped says why."
    )
    if claim := results.get("claim"):
        yield Heading("The speech against the controls", 3)
        yield from controls.table(claim)
    if distances := _worth_showing(results):
        yield from _distances(distances)
    if (default := results["default"]) and not (claim and claim["confound"]):
        yield Heading("How well the varieties can be told apart", 3)
        yield Paragraph(
            f"{default['folds']} folds, with no {default['disjoint']} on both sides. Layers, poolings and classifiers "
            f"were chosen inside each fold's training data. Intervals count {default['disjoint']}s."
        )
        paper = results["paper"]
        yield from _identification(default, None if "skipped" in paper else paper["on_default_folds"], "default")
    if shared := results["shared_speakers"]:
        yield Heading("All varieties, with speakers shared between folds", 3)
        yield Paragraph("These figures are too high for new speakers, and their intervals too narrow.", warning=True)
        yield from _identification(shared, None, "shared_speakers")
    yield from paper_blocks(results["paper"])


def _worth_showing(results: LandscapeResults) -> Distances | None:
    """Varieties that are not told apart still make a tree, but one of noise."""
    claim = results.get("claim")
    return None if claim and claim["verdict"] != "found" and not results["shared_speakers"] else results["distances"]


def _distances(distances: Distances) -> Iterator[Block]:
    yield Heading("Which varieties are close", 3)
    caption = "Average linkage. Each percentage is how often its branch recurs when the speakers are resampled."
    yield Figure("dendrogram", figures.dendrogram(distances), caption)
    caption = "Large marks are varieties. Small marks are speakers, each placed by a classifier of another fold. "
    caption += "In the page, pointing at one names it."
    yield Figure("map", figures.variety_map(distances), caption)
    order = figures.leaf_order(distances)
    matrix = np.where(np.eye(len(order)), np.nan, distances["distance"])[np.ix_(order, order)]
    caption = "Distances, in standard deviations of a snippet's scores. Their intervals are in results.json."
    yield matrix_figure("distances", matrix, [distances["varieties"][k] for k in order], ("", ""), caption, decimals=1)


def _identification(found: Identification, paper: Classification | None, name: str) -> Iterator[Block]:
    snippet, recording = found["snippet"], found["recording"]
    levels: dict[str, Classification | None] = {
        "per snippet": snippet,
        "per snippet, the paper's classifier": paper,
        "per recording": recording,
        "group, per snippet": found["group"],
    }
    rows = [
        (
            level,
            f"{one['items']:,}",
            with_interval(one["macro_f1"]),
            with_interval(one["accuracy"]),
            f"{one['chance']:.3f}",
        )
        for level, one in levels.items()
        if one
    ]
    yield Table(("decision", "count", "macro-F1", "accuracy", "macro-F1 by chance"), rows)
    yield Paragraph(
        f"Per recording, the mean probability of the chosen variety is {recording['mean_confidence']:.3f}, "
        f"against an accuracy of {recording['accuracy']['value']:.3f}."
    )
    by_variety = [
        (
            variety,
            f"{one['precision']:.3f}",
            f"{one['recall']:.3f}",
            with_interval(one["f1"]),
            with_interval(whole["f1"]),
        )
        for (variety, one), whole in zip(snippet["classes"].items(), recording["classes"].values(), strict=True)
    ]
    yield Table(("variety", "precision", "recall", "F1 per snippet", "F1 per recording"), by_variety)
    counts = np.array(snippet["confusion"])
    shares, caption = 100 * counts / counts.sum(1, keepdims=True), "Per cent of each variety's snippets."
    yield matrix_figure(f"{name}_confusion", shares, found["varieties"], ("true", "predicted"), caption)
    sweep = figures.layer_sweep(found["layer_sweep"], snippet["macro_f1"]["value"], snippet["chance"])
    yield Figure(
        f"{name}_layers", sweep, "Each layer and pooling alone. These test figures play no part in the choice."
    )
    weights: Counter[str] = sum(map(Counter, found["chosen"]), Counter())
    chosen = [(member, f"{weight / found['folds']:.0%}") for member, weight in weights.most_common(_MOST_MEMBERS_SHOWN)]
    yield Table(("classifiers chosen most", "mean weight"), chosen)

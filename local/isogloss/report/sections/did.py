"""Dialect identification, in words, tables and figures."""

from collections.abc import Iterator

import numpy as np

from isogloss.did.results import ConditionResults, DidResults, figures_of
from isogloss.report.document import Block, Figure, Heading, Paragraph, Table, matrix_figure
from isogloss.report.figures import did as figures
from isogloss.report.sections import controls
from isogloss.stats.intervals import with_interval

_NAMES = {
    "ivector_svm": "i-vector, SVM",
    "ivector_cosine": "i-vector, LDA and cosine",
    "mfcc": "CNN on MFCC",
    "fbank": "CNN on FBANK",
    "z1": "CNN on FHVAE z1",
    "z2": "CNN on FHVAE z2",
    "ubnf": "CNN on uBNF",
    "encoder": "pretrained encoder",
}
_CONDITIONS = {"poor": "without target-domain labels", "rich": "with target-domain labels"}
_IN_WORDS = {"poor": "if it has had no labels from that set", "rich": "if it has had some labels from that set"}
_NO_UNHEARD = "No finding: fewer than two varieties have test speakers who are not also in training. Add some."
_FIGURES = {"accuracy": "accuracy", "eer": "EER", "min_cavg": "min Cavg", "actual_cavg": "actual Cavg"}


def summary(results: DidResults) -> Iterator[Block]:
    part, channel = results["headline"], ", over a simulated telephone line" * bool(results["simulated_channel"])
    question = f"Can a system name the variety in another set of recordings{channel}"
    for name, condition in _conditions(results).items():
        accuracy = condition["systems"][_headline(condition)]["default"][part]["accuracy"]
        of_utterances = (
            f"Of the test utterances, it gets {with_interval(accuracy, '.0f', '%')} right. Always naming the commonest "
            f"variety gives {results['test'][part]['commonest']:.0f}%."
        )
        asked = f"{question}, {_IN_WORDS[name]}?"
        if claim := condition.get("claim"):
            yield from controls.summary(claim, asked, of_utterances * (not claim["tangles"]))
        elif "claim" in condition:
            yield Paragraph(_NO_UNHEARD, True, asked)
        else:
            yield Paragraph(f"{of_utterances} {controls.UNCONTROLLED}", True, asked)


def section(results: DidResults) -> Iterator[Block]:
    whole = results["test"]["all"]
    yield Paragraph(
        f"data/train is the source domain, and data/dev and data/test are the target. The test set has "
        f"{whole['utterances']:,} utterances of {whole['speakers']:,} speakers or recordings, which the 95% intervals "
        "count. Figures are in per cent. EER is pooled over all trials of an utterance against a variety. Cavg "
        "weighs misses and false alarms equally, at the best threshold (min) or at a likelihood ratio of 1 (actual)."
    )
    if channel := results["simulated_channel"]:
        yield Paragraph(
            "The target domain is simulated: noise {snr_db:g} dB under the speech, a band of {low_hz:g} to "
            "{high_hz:g} Hz, and mu-law coding.".format(**channel),
            warning=True,
        )
    if results["headline"] == "unshared":
        yield Paragraph(
            f"{results['shared']:,} test utterances share a speaker or a recording with data/train or data/dev. The "
            f"default figures are for the other {results['test']['unshared']['utterances']:,}.",
            warning=True,
        )
    for name, condition in results["conditions"].items():
        yield Heading(f"Resource-{name}: {_CONDITIONS[name]}", 3)
        for reason in dict.fromkeys(condition["not_run"].values()):
            absent = "; ".join(_name(system) for system, cause in condition["not_run"].items() if cause == reason)
            yield Paragraph(f"Not run, since {reason}: {absent}.")
        if claim := condition.get("claim"):
            if claim["confound"] or claim["tangles"]:
                yield Paragraph("These figures are no finding on dialect: a control may explain them.", warning=True)
            yield from controls.table(claim)
        if condition["systems"]:
            yield from _condition(results, name, condition)
    yield Heading("Across conditions", 3)
    curves = {
        f"resource-{name}": {_name(system): one["det"] for system, one in condition["systems"].items()}
        for name, condition in _conditions(results).items()
    }
    yield Figure("did_det", figures.det_curves(curves), "DET curves of the calibrated scores. Lower left is better.")
    if results["curves"]:
        named = {
            kind: {_name(s): points for s, points in by_system.items()} for kind, by_system in results["curves"].items()
        }
        caption = "Accuracy against labelled data: of the source domain alone, and of the target domain on top of it."
        yield Figure("did_curves", figures.learning_curves(named), caption)


def _condition(results: DidResults, name: str, condition: ConditionResults) -> Iterator[Block]:
    part, systems, headline = results["headline"], condition["systems"], _headline(condition)
    source, target, held_out = (condition[key]["utterances"] for key in ("source", "target", "held_out"))
    fused = f" The fusion took: {'; '.join(map(_name, systems[headline]['weights']))}." if len(systems) > 1 else ""
    yield Paragraph(
        f"Systems train on {source:,} source and {target:,} target utterances. {held_out:,} more choose their epochs "
        f"and settings, and scale their scores, which changes no system's decisions.{fused}"
    )
    p_of = {pair["second"]: _p_value(pair["p"]) for pair in condition["pairs"] if pair["first"] == headline}
    rows = [
        (_name(system), *(with_interval(one["default"][part][key], ".1f") for key in _FIGURES), p_of.get(system, ""))
        for system, one in systems.items()
    ]
    titles = ("system", *_FIGURES.values(), *[f"paired p against {_name(headline)}"] * bool(p_of))
    yield Table(titles, [row[: len(titles)] for row in rows])
    yield Paragraph("The paper's protocol takes the scores as the systems give them, on the whole test set.")
    keys, parts = list(_FIGURES)[:-1], list(results["test"])
    header = [_FIGURES[key] + ", unshared" * (one == "unshared") for one in parts for key in keys]
    paper = [
        (_name(system), *(f"{one['paper'][part][key]['value']:.2f}" for part in parts for key in keys))
        for system, one in systems.items()
        if one["paper"]
    ]
    yield Table(("system", *header), paper)
    if len(durations := systems[headline]["by_duration"]) > 1:
        by_duration = [
            (duration, one["utterances"], *(with_interval(figure, ".1f") for figure in figures_of(one).values()))
            for duration, one in durations.items()
        ]
        yield Table((f"{_name(headline)}, by duration", "utterances", *_FIGURES.values()), by_duration)
    for system, one in systems.items():
        if one["unscored"]:
            yield Paragraph(
                f"{_name(system)}: {one['unscored']} test utterances had no input, and count as guesses. "
                f"exp/did/{name}/{system}/unscored lists them."
            )
    counts, caption = (
        np.array(systems[headline]["confusion"], float),
        f"Test utterances, as the {_name(headline)} system decides them.",
    )
    yield matrix_figure(f"did_{name}_confusion", counts, results["varieties"], ("true", "decided"), caption)


def _conditions(results: DidResults) -> dict[str, ConditionResults]:
    return {name: condition for name, condition in results["conditions"].items() if condition["systems"]}


def _headline(condition: ConditionResults) -> str:
    """The fusion, or the only system. Test figures play no part in this choice."""
    return list(condition["systems"])[-1]


def _name(system: str) -> str:
    return _NAMES.get(system, system)


def _p_value(p: float) -> str:
    return f"{p:.3f}" if p >= 0.001 else "< 0.001"

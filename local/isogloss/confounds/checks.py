"""The audit's lines on copies, voices and the controls."""

from collections.abc import Iterator

from isogloss.confounds.controls import Controls
from isogloss.confounds.links import Links
from isogloss.confounds.results import WORDING
from isogloss.confounds.verdict import control_scores, tangles
from isogloss.data.audit import Check, some_of


def link_checks(links: Links) -> Iterator[Check]:
    """They name no one, since a report may be anonymous."""
    together = "Each counts as one speaker; data/all/utt2voice says who."
    copies = f"Pairs of copies of the same audio under different speakers: {len(links.copies):,}. {together}"
    yield Check(name="duplicates", warning=bool(links.copies), message=copies if links.copies else "None were found.")
    voices = "Not checked: data.match_voices is false." if links.voices is None else "No two sound alike."
    if links.voices:
        voices = f"Pairs of speakers who sound like one person: {len(links.voices):,}. {together}"
    yield Check(name="voices", warning=bool(links.voices), message=voices)
    if links.nameless:
        message = (
            f"In {some_of(sorted(links.nameless))}, the recordings of unknown speakers are too short to tell their "
            "voices apart, so they count as one speaker. Name the speakers."
        )
        yield Check(name="unknown voices", warning=True, message=message)


def control_checks(controls: Controls) -> Iterator[Check]:
    tangled, chance = tangles(controls), 1 / len(controls.varieties)
    for score in control_scores(controls):
        name, cause = score["confound"], WORDING[score["confound"]].cause
        message = f"By {cause} alone, {score['accuracy']:.0%} of speakers are placed; guessing gives {chance:.0%}."
        if pairs := [" and ".join(one["varieties"]) for one in tangled if one["confound"] == name]:
            message += f" It all but separates {some_of(pairs)}."
        yield Check(name=f"control, {name}", warning=score["tracks"] or bool(pairs), message=message)

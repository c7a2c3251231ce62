"""What results hold of the controls, and how it is put in words."""

from typing import Literal, NamedTuple, TypedDict

# Held-out decisions are not quite independent, so the level is stricter than the 5% that it is to keep.
SPEECH_LEVEL = 0.01
GAIN_LEVEL, FEWEST_SPEAKERS = 0.05, 3

type Confound = Literal["recorder", "level", "pauses", "voices", "pitch", "sex", "age", "session", "text"]


class Wording(NamedTuple):
    cause: str
    remedy: str
    """What recording would settle it."""


WORDING: dict[Confound, Wording] = {
    "recorder": Wording(
        "the recording channel (microphone, room, noise or codec)",
        "record several speakers of each variety with the same equipment, in like rooms",
    ),
    "level": Wording(
        "the level of the recording channel",
        "record several speakers of each variety with the same equipment and settings",
    ),
    "pauses": Wording(
        "the recordings' lengths and pauses",
        "record several speakers of each variety with the same equipment and task, and cut the files alike",
    ),
    "voices": Wording(
        "a voice or microphone that recurs within a variety",
        "cut out the interviewer or use one for all varieties, name every speaker, and share the equipment",
    ),
    "pitch": Wording("the pitch of the voices", "record women and men of like ages in each variety"),
    "sex": Wording("the speakers' sex", "record women and men in each variety"),
    "age": Wording("the speakers' age", "record speakers of like ages in each variety"),
    "session": Wording("the recording session", "record speakers of several varieties in each session"),
    "text": Wording("the text that was read", "have speakers of each variety read the same text"),
}


class ControlScore(TypedDict):
    """Accuracies are shares of speakers, with all varieties counting alike."""

    confound: Confound
    accuracy: float
    p: float
    tracks: bool
    """Whether it is clearly above chance."""


class Gain(TypedDict):
    value: float
    p: float
    """One-sided."""


class Tangle(TypedDict):
    """Two varieties that a control tells apart so well that the speech cannot be shown to."""

    varieties: list[str]
    confound: Confound
    accuracy: float


class Claim(TypedDict):
    """What may be said of `varieties`: those that are left when tangled ones are set aside, or all if none are."""

    verdict: Literal["found", "no difference", "confounded"]
    confound: Confound | None
    """What stands in the way, if the verdict is `confounded`."""
    varieties: list[str]
    speakers: int
    accuracy: float
    chance: float
    p: float
    above_chance: bool
    controls: list[ControlScore]
    """The best first."""
    added: Gain | None
    """The speech's accuracy less that of the best control, if that one tracks the variety."""
    tangles: list[Tangle]


def in_words(claim: Claim) -> str:
    """It gives an accuracy only for a finding."""
    if confound := claim["confound"]:
        cause, remedy = WORDING[confound]
        beyond = "so this corpus cannot say whether the speech differs"
        if not claim["above_chance"]:
            beyond = "and by their speech they are not told apart clearly"
        elif (added := claim["added"]) and added["value"] > 0 and added["p"] >= GAIN_LEVEL:
            beyond = "and the speakers are too few to show that the speech adds to that"
        return f"No finding: the varieties differ in {cause}, {beyond}. To settle it, {remedy}."
    if claim["speakers"] < FEWEST_SPEAKERS:
        return f"No finding: it was tested on under {FEWEST_SPEAKERS} independent speakers. Record more."
    if claim["verdict"] == "no difference":
        return (
            f"No finding: with {claim['speakers']:,} independent speakers, they are not told apart clearly above "
            f"chance (p = {claim['p']:.3g}, where a finding needs {SPEECH_LEVEL:g}). More speakers may show a "
            "small difference."
        )
    found = (
        f"By their speech, {claim['accuracy']:.0%} of unheard speakers get their variety, with all varieties counting "
        f"alike; guessing gives {claim['chance']:.0%}."
    )
    if not (has_audio := any(score["confound"] == "recorder" for score in claim["controls"])):
        found += " No audio was at hand, so the recorders were not controlled for."
    if added := claim["added"]:
        odds = "p < 0.001" if added["p"] < 0.001 else f"p = {added['p']:.3f}"
        best = next(score for score in claim["controls"] if score["tracks"])
        return (
            f"The speech adds {100 * added['value']:.0f} points to what can be told without it ({odds}). "
            f"{found} The best control, which knows only {WORDING[best['confound']].cause}, gets "
            f"{best['accuracy']:.0%}."
        )
    return found + " Controls that know only the channel or the speakers do not clearly beat guessing." * has_audio

"""What an analysis may claim, and the controls behind that."""

from collections.abc import Iterator, Sequence

from isogloss.confounds.results import WORDING, Claim, Tangle, in_words
from isogloss.data.audit import some_of
from isogloss.report.document import Block, Paragraph, Table

UNCONTROLLED = "An earlier release gave this, without the controls for the channel. Run its stage again."


def summary(claim: Claim, question: str, figures: str = "") -> Iterator[Block]:
    """`figures` follow only a finding."""
    is_found = claim["verdict"] == "found"
    yield Paragraph(f"{in_words(claim)} {figures * is_found}".strip(), not is_found, question)
    kept = set(claim["varieties"])
    yield from set_aside([one for one in claim["tangles"] if not kept.issuperset(one["varieties"])], kept)


def set_aside(tangles: Sequence[Tangle], kept: set[str]) -> Iterator[Block]:
    for confound in dict.fromkeys(one["confound"] for one in tangles):
        names = sorted({name for one in tangles if one["confound"] == confound for name in one["varieties"]} - kept)
        cause, remedy = WORDING[confound]
        yield Paragraph(f"No finding on {some_of(names)}, set apart by {cause}. To settle it, {remedy}.", warning=True)


def table(claim: Claim) -> Iterator[Block]:
    yield Paragraph(
        f"Each control tries to name the variety of unheard speakers ({claim['speakers']:,}) from one thing alone. A "
        "finding needs the speech to beat guessing, and every control that tracks the variety."
    )
    rows = [
        (WORDING[one["confound"]].cause, "yes" * one["tracks"], f"{one['accuracy']:.0%}") for one in claim["controls"]
    ]
    if claim["verdict"] != "confounded":
        rows.insert(0, ("the speech", "yes" * claim["above_chance"], f"{claim['accuracy']:.0%}"))
    rows.append(("guessing", "", f"{claim['chance']:.0%}"))
    yield Table(("from", "tracks the variety", "speakers right, all varieties counting alike"), rows, text_columns=2)

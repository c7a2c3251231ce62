"""The mismatch analysis and its recogniser, in words, tables and figures."""

import itertools
from collections import Counter
from collections.abc import Iterator

from isogloss.confounds.results import WORDING
from isogloss.mismatch import results as records
from isogloss.mismatch.results import DefaultResults, FindingRow, MismatchResults, PairRate, PaperResults
from isogloss.phones.results import in_words as lack_in_words
from isogloss.recognizer.results import RecognitionResults, SetResults
from isogloss.report.document import Block, Example, Figure, Heading, Paragraph, Spoken, Table, matrix_figure
from isogloss.report.figures import mismatch as figures
from isogloss.report.figures.vowel_chart import arrows_of, vowel_charts
from isogloss.report.sections import controls
from isogloss.stats.intervals import with_interval

_MOST_NAMED, _MOST_DRAWN, _MOST_LISTED = 3, 6, 2000
_MOST_VARIETIES_NAMED, _MOST_PANELS = 12, 30
_HIGH_PER = 0.3


def summary(results: MismatchResults) -> Iterator[Block]:
    if default := results["default"]:
        by_variety = _by_variety(default)
        marked = [
            (variety, "; ".join(_in_words(one) for one in marks[:_MOST_NAMED]))
            for variety, marks in itertools.islice(by_variety.items(), _MOST_VARIETIES_NAMED)
        ]
        nothing = "no sound differs clearly." if default["tests"] else "no sound could be tested."
        tangles, withheld = default.get("tangles", []), default.get("withheld", [])
        nothing = "no change can be put down to dialect." if tangles or withheld else nothing
        some = f" of {len(by_variety)}" * (len(by_variety) > len(marked))
        answer = f"these are the clearest changes in {len(marked)}{some} varieties." if marked else nothing
        yield Paragraph(f"Against {results['reference']}, {answer}", question="Which sounds mark each variety?")
        if marked:
            yield Table(
                ("variety", "standard sound → what is heard (∅ is none), how often against the reference"),
                marked,
                text_columns=2,
            )
        yield from controls.set_aside(tangles, {results["reference"]})
        apart = {name for one in tangles for name in one["varieties"]}
        for confound, count in Counter(one["confound"] for one in withheld if one["variety"] not in apart).items():
            yield Paragraph(f"Changes held back, as {WORDING[confound].cause} may explain them: {count}.")
        if thin := default["thin_varieties"]:
            yield Paragraph(f"Too few speakers for any finding on sounds: {', '.join(thin)}.", warning=True)
    else:
        yield Paragraph(f"No sounds were tested: {results['untested']}.", warning=True)
    if "g2p" in results and results["g2p"]["reference_from_standard_corpus"]:
        yield Paragraph("The reference is another corpus. Its style of speaking may differ too.", warning=True)
    if "recognizer" in results and (test := results["recognizer"].get("test")) and test["per"]["value"] > _HIGH_PER:
        yield Paragraph(f"The recogniser errs on {test['per']['value']:.0%} of standard phones.", warning=True)


def section(results: MismatchResults) -> Iterator[Block]:
    if default := results["default"]:
        yield from _findings(default, results["reference"])
    if "recognizer" in results and "g2p" in results:
        yield from _recognizer(results["recognizer"], results["g2p"])
    if paper := results["paper"]:
        yield from _paper(paper)


def _by_variety(default: DefaultResults) -> dict[str, list[FindingRow]]:
    return {
        name: list(same_variety)
        for name, same_variety in itertools.groupby(default["findings"], lambda one: one["variety"])
    }


def _change(row: FindingRow | PairRate) -> str:
    return f"{row['canonical']} → {row['recognized']}".replace("*", "∅")


def _in_words(finding: FindingRow) -> str:
    word = next((f", as in “{one['word']}”" for one in finding["examples"] if one["word"]), "")
    return f"{_change(finding)} ({finding['rate']:.0%} against {finding['reference_rate']:.0%}{word})"


def _context(row: FindingRow) -> str:
    parts = [row["position"].replace(" ", " or ")] * (row["position"] != "any")
    return ", ".join(
        parts
        + [f"{side} {phones}" for side, phones in {"after": row["after"], "before": row["before"]}.items() if phones]
    )


def _findings(default: DefaultResults, reference: str) -> Iterator[Block]:
    yield Heading("Which sounds mark each variety", 3)
    yield Paragraph(
        f"Each variety's speakers were compared with the {default['speakers'][reference]} of {reference}. Of "
        f"{default['tests']:,} tests, {len(default['findings'])} are findings at a false discovery rate of "
        f"{default['false_discovery_rate']:.0%}. ∅ is no phone. In the page, a change opens its examples. "
        "exp/mismatch has all findings in findings.tsv, and their examples in examples.tsv and textgrids/."
    )
    if not (by_variety := _by_variety(default)):
        return
    # With very many, every variety keeps its first.
    listed = [one for marks in by_variety.values() for one in marks[: max(1, _MOST_LISTED // len(by_variety))]]
    header = ("variety", "change", "context", "rate", "reference", "excess", "in context", "speakers", "q")
    yield Table(header, list(map(_row, listed)), 3, [list(map(_example, one["examples"])) for one in listed])
    first = dict(itertools.islice(by_variety.items(), _MOST_PANELS))
    some = f" These are the first {len(first)} varieties." * (len(first) < len(by_variety))
    panels = {name: [(_change(one), one) for one in marks[:_MOST_DRAWN]] for name, marks in first.items()}
    caption = f"How much more often than in {reference}, over all of a phone's tokens, with 95% intervals.{some}"
    yield Figure("findings", figures.excesses(panels), caption)
    if arrows := {
        name: vowel_arrows[:_MOST_DRAWN] for name, found in by_variety.items() if (vowel_arrows := arrows_of(found))
    }:
        caption = "The clearest vowel changes, thicker if commoner. Places are the IPA chart's, not measured formants."
        yield Figure("vowels", vowel_charts(arrows), caption)
    strongest = sorted(default["findings"], key=lambda one: -one["excess_low"])
    if by_place := {_change(one): one["places"] for one in strongest if one.get("places")}:
        caption = "The clearest changes by place, over all varieties. A larger mark has more tokens."
        yield Figure("places", figures.rates_by_place(dict(itertools.islice(by_place.items(), _MOST_DRAWN))), caption)


def _row(one: FindingRow) -> tuple[str, ...]:
    return (
        *(one["variety"], _change(one), _context(one), f"{one['rate']:.0%}", f"{one['reference_rate']:.0%}"),
        "{excess:.0%} [{excess_low:.0%}, {excess_high:.0%}]".format(**one),
        f"{one['rate_in_context']:.0%}" if _context(one) else "",
        f"{one['speakers_with']} of {one['speakers']}",
        f"{one['q_value']:.1g}" if one["q_value"] > 1e-9 else "< 1e-09",
    )


def _example(one: records.Example) -> Example:
    def spoken(said: records.Example) -> Spoken:
        return Spoken(said["word_recognized"].replace("*", "∅"), said["speaker"], said.get("clip", ""))

    return Example(
        one["word"],
        one["word_canonical"],
        spoken(one),
        spoken(reference) if (reference := one.get("reference")) else None,
    )


def _recognizer(recognizer: RecognitionResults, g2p: SetResults) -> Iterator[Block]:
    yield Heading("The recogniser", 3)
    words = g2p["words"]
    yield Paragraph(
        f"Its encoder is {recognizer['encoder']}. Of {words['known'] + words['unknown']:,} different words, "
        f"{words['by_g2p']:,} were pronounced by G2P and {words['unknown']:,} have no phones. "
        f"Utterances: {', '.join(f'{name} {count:,}' for name, count in g2p['sets'].items())}."
    )
    if lacking := words.get("lacking"):
        yield Paragraph(lack_in_words(lacking))
    if g2p["left_out"]:
        yield Table(("left out (exp/g2p/left_out)", "utterances"), list(g2p["left_out"].items()))
    if not (test := recognizer.get("test")):
        return
    scored = (
        f", and {with_interval(test['scored']['per'], '.1%')} under the map {test['scored']['map']}"
        if test["scored"]
        else ""
    )
    yield Paragraph(
        f"On {test['phones']:,} phones of {test['speakers']} test speakers, the phone error rate is "
        f"{with_interval(test['per'], '.1%')}{scored}. Brackets give 95% intervals over speakers."
    )
    phones = {phone for old, new, _ in test["confusion"] for phone in (old, new)} - {"*"}
    for name, kind in {"vowels": set(test["vowels"]), "consonants": phones - set(test["vowels"])}.items():
        if kind:
            caption = f"The recogniser's {name}, in per cent of each row (the paper's Figure 2). * is no phone."
            shares, names = figures.confusion(test["confusion"], sorted(kind)), [*sorted(kind), "*"]
            yield matrix_figure(f"recognizer_{name}", shares, names, ("canonical", "recognised"), caption)


def _paper(paper: PaperResults) -> Iterator[Block]:
    yield Heading("The paper's protocol", 3)
    baseline = "the reference" if paper["baseline"] == "reference" else "the recogniser's test set"
    yield Paragraph(
        f"Chi-squared tests of tokens against {baseline}, after unit-cost alignment. They ignore that speakers differ, "
        "so they also find pairs where varieties do not differ. exp/mismatch/paper/ holds every test and matrix."
    )
    rows = [
        (name, f"{one['tokens']:,}", f"{one['rate']:.1%}", paper["significant"][name])
        for name, one in paper["mismatch"].items()
    ]
    yield Table(("variety", "phones", "mismatch", "significant pairs"), rows)
    excluded = ", ".join(_change({"canonical": old, "recognized": new, "rate": 0}) for old, new in paper["excluded"])
    yield Paragraph(f"Excluded as the recogniser's own errors: {excluded or 'none'}.")
    unique = [
        one
        for _, same_variety in itertools.groupby(paper["unique"], lambda one: one["variety"])
        for one in list(same_variety)[:4]
    ]
    for title, pairs in {
        "Table 3, common to all dialects": paper["common"][:6],
        "Table 4, unique to one": unique,
    }.items():
        yield Heading(title, 4)
        rows_of_pairs = [(one.get("variety", "all"), _change(one), f"{one['rate']:.1%}") for one in pairs]
        yield Table(("variety", "pair", "rate"), rows_of_pairs, 2) if pairs else Paragraph("None.")
    if pairs := paper["common"] + paper["unique"]:
        yield Figure("paper_pairs", figures.marked_pairs(pairs), "Common and unique pairs, in per cent (Figure 3).")

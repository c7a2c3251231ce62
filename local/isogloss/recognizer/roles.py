"""Which utterances train the recogniser, which test it and which are analysed.

A recogniser does better on voices that it knows, and recites sentences that it knows. So neither may reach the test
or the analysis.
"""

from collections import Counter
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field

from isogloss.data.datadir import DataDir
from isogloss.data.splits import independent_units
from isogloss.phones.words import sentences_of

type Corpus = Mapping[str, DataDir]
"""`all`, and those of train, dev and test that it has."""

_PARTS = ("train", "dev", "test")


@dataclass
class Roles:
    sets: dict[str, DataDir] = field(default_factory=dict)
    """analysis, test, and train and dev if a recogniser is to be trained."""
    left_out: dict[str, str] = field(default_factory=dict)
    """By `set/utterance`."""

    def leave_out(self, name: str, reasons: Mapping[str, str]) -> None:
        self.left_out |= {f"{name}/{utterance}": reason for utterance, reason in reasons.items()}
        self.sets[name] = self.sets[name].subset(u for u in self.sets[name].utterances if u not in reasons)


def cast(corpus: Corpus, standard: Corpus | None, varieties: Collection[str] | None, trains: bool) -> Roles:
    """Without a standard corpus, the recogniser gets the corpus's own speakers of `varieties`, where None is all."""
    roles = Roles({"analysis": corpus["all"]})
    source = standard or corpus
    for name in _PARTS if trains else ["test"]:
        part = source.get(name if trains or standard else "all") or source["all"].subset([])
        wanted = [u for u in part.utterances if standard or varieties is None or part["utt2lang"][u] in varieties]
        roles.sets[name] = part.subset(wanted)
    if trains:
        _leave_out_known_voices(roles, corpus["all"])
    return roles


def part_sentences(roles: Roles, least_kept: float, analysis_first: bool) -> None:
    """Give each sentence that training shares to one side.

    Training gives up those that matter most to the others, for as long as it keeps `least_kept` of its utterances.
    With `analysis_first`, it gives up all that the analysis has.
    """
    sentences = {
        name: {utterance: sentences_of(text) for utterance, text in data.tables.get("text", {}).items()}
        for name, data in roles.sets.items()
    }
    readers: dict[str, set[str]] = {}
    for utterance, spoken in sentences.pop("train").items():
        for sentence in spoken:
            readers.setdefault(sentence, set()).add(utterance)
    demand = Counter(sentence for texts in sentences.values() for spoken in texts.values() for sentence in spoken)
    analysed = (
        {sentence for spoken in sentences["analysis"].values() for sentence in spoken} if analysis_first else set()
    )
    given_up = {utterance for sentence in analysed for utterance in readers.get(sentence, ())}
    allowance = len(given_up) + (1 - least_kept) * len(roles.sets["train"].utterances)
    for sentence in sorted(demand.keys() & readers.keys(), key=lambda one: (-demand[one] / len(readers[one]), one)):
        if len(given_up) + len(readers[sentence] - given_up) <= allowance:
            given_up |= readers[sentence]
    roles.leave_out("train", dict.fromkeys(given_up, "its sentence is also tested or analysed"))
    learnt = {sentence for sentence, speakers in readers.items() if not speakers <= given_up}
    for name, texts in sentences.items():
        recited = [utterance for utterance, spoken in texts.items() if not spoken.isdisjoint(learnt)]
        roles.leave_out(name, dict.fromkeys(recited, "the recogniser is trained on its sentence"))


def _leave_out_known_voices(roles: Roles, corpus: DataDir) -> None:
    """Found by their files, since a separate standard corpus has its own ids and could still overlap."""
    heard, unit_of = [roles.sets["train"], roles.sets["dev"]], independent_units(corpus)
    files = {location for data in heard for location in data["wav.scp"].values()}
    known = {unit_of[u] for u in unit_of if corpus["wav.scp"][corpus.segment(u).recording] in files}
    reason = "the recogniser is trained or chosen on its speaker"
    roles.leave_out("analysis", {utterance: reason for utterance, unit in unit_of.items() if unit in known})

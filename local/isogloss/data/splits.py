"""Dividing a corpus so that no speaker, voice or recording falls on two sides."""

from collections import Counter
from collections.abc import Collection, Mapping, Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from isogloss.data.datadir import DataDir

FEWEST_FOLDS = 3
"""One to test on, one to choose on, one to train on."""


def independent_units(data: DataDir) -> dict[str, str]:
    """Each utterance's unit: its speaker, joined with whoever shares a recording or a voice, under the first's id."""
    speaker_of, first = data["utt2spk"], dict[tuple[str, str], str]()
    pairs = {
        (speaker_of[utterance], first.setdefault((kind, shared), speaker_of[utterance]))
        for kind, table in {"source": data.sources(), "voice": data.tables.get("utt2voice", {})}.items()
        for utterance, shared in table.items()
    }
    unit_of = joined(pairs)
    return {utterance: unit_of[speaker_of[utterance]] for utterance in data.utterances}


def joined(pairs: Collection[tuple[str, str]]) -> dict[str, str]:
    """For each name, the first of those that a chain of pairs leads to."""
    if not pairs:
        return {}
    names, ends = np.unique(list(pairs), return_inverse=True)
    links = coo_array((np.ones(len(ends)), tuple(ends.T)), (len(names), len(names)))
    _, first, place = np.unique(connected_components(links, directed=False)[1], return_index=True, return_inverse=True)
    return dict(zip(names.tolist(), names[first[place]].tolist(), strict=True))


def with_shuffled_varieties(data: DataDir, seed: int) -> DataDir:
    """What a speaker says in one variety keeps one label, but a random one."""
    cell_of = {utterance: (unit, data["utt2lang"][utterance]) for utterance, unit in independent_units(data).items()}
    cells = sorted(set(cell_of.values()))
    dealt = dict(zip(cells, np.random.default_rng(seed).permutation([name for _, name in cells]).tolist(), strict=True))
    return DataDir(data.tables | {"utt2lang": {utterance: dealt[cell] for utterance, cell in cell_of.items()}})


def deal(units: Sequence[str], varieties: Sequence[str], shares: Sequence[float], seed: int) -> dict[str, int]:
    """Deal whole units into parts, so that each variety's units are spread as the shares say.

    `units` and `varieties` run over the same items. Each unit goes to the part that most lacks its varieties.
    """
    varieties_of: dict[str, list[str]] = {}
    for unit, variety in sorted(set(zip(units, varieties, strict=True))):
        varieties_of.setdefault(unit, []).append(variety)
    size = Counter(variety for its_varieties in varieties_of.values() for variety in its_varieties)
    held = {variety: np.zeros(len(shares)) for variety in size}
    totals, wanted = np.zeros(len(shares)), np.asarray(shares)
    shuffled = np.random.default_rng(seed).permutation(list(varieties_of)).tolist()
    part_of = {}
    # Units of rare varieties have the least freedom, and go first.
    for unit in sorted(shuffled, key=lambda unit: min((size[variety], variety) for variety in varieties_of[unit])):
        its_varieties = varieties_of[unit]
        fullness = np.min([(held[variety] + 0.5) / wanted for variety in its_varieties], axis=0)
        part_of[unit] = part = int(np.lexsort(((totals + 0.5) / wanted, fullness))[0])
        totals[part] += 1
        for variety in its_varieties:
            held[variety][part] += 1
    return part_of


def leaks_in_given_split(data: DataDir) -> dict[str, str]:
    """The utterances whose voice utt2split puts, under another name, into a part that is held out from theirs."""
    given, voice_of, speaker_of = data.tables.get("utt2split"), data.tables.get("utt2voice", {}), data["utt2spk"]
    rank = {u: ("train", "dev", "test").index(given[u]) for u in voice_of} if given else {}
    last = {voice_of[utterance]: utterance for utterance in sorted(rank, key=rank.__getitem__)}
    return {
        utterance: f"its audio or its voice recurs as {speaker_of[other]}, in {data['utt2split'][other]}"
        for utterance in rank
        if rank[other := last[voice_of[utterance]]] > rank[utterance] and speaker_of[other] != speaker_of[utterance]
    }


def split_corpus(data: DataDir, shares: Mapping[str, float], seed: int) -> dict[str, DataDir]:
    """The parts, by name, that got any speakers. Any utt2split stands; parts that it lacks come from its train."""
    given = data.tables.get("utt2split", {})
    names = [name for name, share in shares.items() if share > 0 and (name == "train" or name not in given.values())]
    unit_of = {u: unit for u, unit in independent_units(data).items() if given.get(u, "train") == "train"}
    units, wanted = list(unit_of.values()), [shares[name] for name in names]
    part_of = deal(units, [data["utt2lang"][utterance] for utterance in unit_of], wanted, seed)
    if len(set(part_of.values())) < len(names):
        # Every variety is too small to reach some part.
        part_of = deal(units, [""] * len(units), wanted, seed)
    members: dict[str, list[str]] = {}
    for utterance in data.utterances:
        members.setdefault(names[part_of[unit_of[utterance]]] if utterance in unit_of else given[utterance], []).append(
            utterance
        )
    filled = [name for name in shares if name in members]
    return dict(zip(filled, data.subsets(map(members.__getitem__, filled)), strict=True))

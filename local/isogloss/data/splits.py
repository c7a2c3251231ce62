"""Dividing a corpus so that no speaker and no recording falls on two sides."""

from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from isogloss.data.datadir import DataDir


def independent_units(data: DataDir) -> dict[str, str]:
    """Each utterance's unit: its speaker, joined with whoever shares a recording. A unit has its first speaker's id."""
    utterances, source_of = data.utterances, data.sources()
    speakers, speaker = np.unique([data["utt2spk"][name] for name in utterances], return_inverse=True)
    sources = [source_of[name] for name in utterances]
    number_of = {source: len(speakers) + index for index, source in enumerate(dict.fromkeys(sources))}
    size = len(speakers) + len(number_of)
    links = coo_array((np.ones(len(utterances)), (speaker, [number_of[source] for source in sources])), (size, size))
    component = connected_components(links, directed=False)[1][: len(speakers)]
    _, first, place = np.unique(component, return_index=True, return_inverse=True)
    return dict(zip(utterances, speakers[first[place[speaker]]].tolist(), strict=True))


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

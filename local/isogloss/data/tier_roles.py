"""What each tier holds and whose it is, by the names that FAVE, MFA, WebMAUS, ELAN and Toolbox use, and by content."""

import itertools
import re
from collections.abc import Collection, Sequence
from enum import StrEnum
from statistics import fmean, median
from typing import NamedTuple

from isogloss.data.labels import label_id
from isogloss.data.tiers import Tier


class Role(StrEnum):
    OTHER = "no speech"
    NUMBERS = "utterance numbers"
    WORDS = "words"
    UTTERANCES = "utterances"
    PHONES = "phones"
    TURNS = "who speaks"


class Reading(NamedTuple):
    tier: Tier
    role: Role
    owner: str
    """As `name_key` gives it. It is empty for a tier that all speakers share."""
    is_named: bool = False
    """Whether its name gives the role, or the speaker."""


# Where a name has several, the first role wins: word-gls is a gloss, and ORT-MAU holds words.
_NAMES = {
    Role.OTHER: "translation translations transl traduction traducción traduzione tradução übersetzung vertaling ft "
    "fte ftr lit gls gloss glosses ge gl gn mb morph morphs morpheme morphemes morphology lemma ps pos msa nt note "
    "notes comment comments remark remarks style styles topic task kan kas mas tr2 syllable syllables syll tone tones "
    "tobi breaks misc noise noises event events gesture gestures silences title vowel vowels",
    Role.NUMBERS: "ref id segnum number numbers nr num index",
    Role.WORDS: "word words wd wrd ort wort wörter mot mots token tokens",
    Role.UTTERANCES: "tx txt text transcript transcripts transcription utterance utterances utt sentence sentences "
    "phrase phrases orthography orthographic ortho trn speech ipu v",
    Role.PHONES: "phone phones phoneme phonemes phon phonetic ph ipa segment segments seg mau",
}
_ROLE_OF = {word: role for role, words in _NAMES.items() for word in words.split()}
_NO_NAME = {"default", "tier", "free", "speaker", "speakers", "spk", "turn", "turns"}
_TURNS = {"speaker", "speakers", "spk", "spk_mau", "speaker_id", "who"}
_NUMBERED = re.compile(r"(\S*[\W_ ]|\S*[^\W\d]|)\d+[a-z]?")
# EXMARaLDA's categories: [v] is verbal, and [nv] or [en] is not.
_CATEGORY = re.compile(r"\[(?!v\])[a-z]{1,4}\]$")
# In seconds.
_PHONE_LENGTH, _WORD_LENGTH, _SLOWEST_WORD = 0.15, 0.8, 2.5
_MOST_SPEAKERS = 12


def name_key(name: str) -> str:
    return label_id(name).replace("_", "")


def read_roles(tiers: Sequence[Tier], speakers: Collection[str] = ()) -> list[Reading]:
    """Of the tiers that hold anything. `speakers` are those who are known to be in the recording."""
    known, found = {name_key(name) for name in speakers} - {""}, dict[str, Reading]()
    for tier in sorted((tier for tier in tiers if tier.marks or tier.untimed), key=lambda tier: bool(tier.parent)):
        found[tier.name] = _reading(tier, found.get(tier.parent), known)
    return [found[tier.name] for tier in tiers if tier.name in found]


def _reading(tier: Tier, parent: Reading | None, known: Collection[str]) -> Reading:
    named, in_name = _from_name(tier.name, known)
    is_named = bool(named) or in_name in known
    if not is_named and (by_type := _from_name(tier.kind, ())[0]) in (Role.OTHER, Role.WORDS, Role.PHONES):
        named = by_type
    role = _checked(named, tier) if named else _from_content(tier, in_name in known)
    if not named and tier.parent and in_name not in known and not (parent and parent.role is Role.NUMBERS):
        role = Role.OTHER
    if _names_speakers(tier, () if is_named else known):
        return Reading(tier, Role.TURNS, "", True)
    # A name that gives no role may be a speaker's, or may be any word.
    may_own = is_named or (role in (Role.UTTERANCES, Role.WORDS) and not tier.parent)
    owners = [name_key(tier.participant), parent.owner if parent else "", in_name * may_own]
    owner = next((one for one in [in_name, *owners] if one in known), next(filter(None, owners), ""))
    return Reading(tier, role, owner, is_named)


def _from_name(name: str, known: Collection[str]) -> tuple[Role | None, str]:
    """The role, and the rest of the name."""
    kind, _, after_at = name.partition("@")
    words, owner = label_id(kind).split("_")[:12], name_key(after_at)
    for first, end in sorted(itertools.combinations(range(len(words) + 1), 2), key=lambda span: span[0] - span[1]):
        rest = words[:first] + words[end:]
        # Ann 2 is not Ann, but Ann - phones is hers.
        if not owner and "".join(words[first:end]) in known and (not rest or _ROLE_OF.keys() & rest):
            words, owner = rest, "".join(words[first:end])
            break
    # In capitals, two letters are someone's initials.
    told = [word for word in words if word in _ROLE_OF and (len(word) > 2 or word in kind or after_at or word == "id")]
    roles = {_ROLE_OF[word] for word in told} | ({Role.OTHER} if _CATEGORY.search(name) else set())
    runs = [list(run) for is_told, run in itertools.groupby(words, told.__contains__) if not is_told]
    rest = next((run for run in runs if not _NO_NAME.issuperset(run)), [])
    return next((role for role in Role if role in roles), None), owner or "".join(rest)


def _checked(role: Role, tier: Tier) -> Role:
    """A name may mislead: `segments` may be utterances, and `phonetic` may hold whole sentences."""
    labels = [mark.token for mark in tier.marks] or [""]
    if role is Role.WORDS and tier.has_own_times and fmean(" " in label for label in labels) > 0.5:
        role = Role.UTTERANCES
    if role is Role.PHONES and not (tier.has_own_times and median(len(one.split(",")[0]) for one in labels) <= 5):
        role = _from_content(tier, False) if "seg" in tier.name.lower() else Role.OTHER
    return Role.OTHER if tier.has_points else role


def _from_content(tier: Tier, is_speakers: bool) -> Role:
    marks, labels = tier.marks, [mark.token for mark in tier.marks if mark.token]
    if tier.has_points:
        return Role.OTHER
    if not marks:
        return Role.UTTERANCES
    seconds, are_single = median(mark.end - mark.start for mark in marks), all(" " not in one for one in labels)
    are_numbered = [len(one) < 80 and one.count(" ") < 2 and _NUMBERED.fullmatch(one) for one in labels]
    adjoin = len(marks) > 4 and fmean(abs(b.start - a.end) < 1e-3 for a, b in itertools.pairwise(marks)) > 0.5
    if adjoin and are_single and labels and seconds < _PHONE_LENGTH and median(map(len, labels)) <= 3:
        return Role.PHONES
    if not labels or fmean(map(bool, are_numbered)) > 0.8:
        return Role.NUMBERS
    if adjoin and are_single and seconds < _WORD_LENGTH:
        return Role.WORDS
    pace = median((mark.end - mark.start) / max(len(mark.token.split()), len(mark.token) / 10, 1) for mark in marks)
    are_codes = len(labels) > 7 and 4 * len(set(labels)) <= len(labels) and are_single
    return Role.OTHER if not is_speakers and (pace > _SLOWEST_WORD or are_codes) else Role.UTTERANCES


def _names_speakers(tier: Tier, known: Collection[str]) -> bool:
    labels = {mark.token for mark in tier.marks}
    if tier.has_points or len(labels) > _MOST_SPEAKERS or any(len(label.split()) > 2 for label in labels):
        return False
    return label_id(tier.name) in _TURNS or any(name_key(label) in known for label in labels)

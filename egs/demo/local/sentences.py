"""Grammatical nonsense, so that no two utterances share a prompt."""

import random
from collections.abc import Iterator

_WORDS = {
    "name": "Sam Jack Helen Ruth Victor Susan Fred Sally Harry Judith Kate Wendy Philip Joyce Stephen Beth George",
    "the": "the the that this his my one each some",
    "adjective": """thin thick happy heavy sad soft fat famous foolish wet white wide wise young yellow green great
        black bad cheap strange steep sleepy small smooth hot huge red rough lazy little loud noisy nervous gentle
        pale plain silent simple sweet vast thirsty healthy funny dusty good full brave shy mad flat fresh usual""",
    "noun": """cat rat hat man farmer father mother brother feather sailor singer soldier stranger student snake
        spider fox fish frog horse hen hound wolf wasp whale witch widow sheep ship goose goat duck judge king
        queen thief moth youth boy cook baker baby lady teacher nurse bird mouse clown rabbit captain doctor giant""",
    "verb": """saw sold sent found fed filled followed held heard helped washed watched wanted weighed stole stopped
        spotted scared thanked threw made paid chased painted passed pushed pulled took touched beat bit bought
        caught carried cleaned dragged dropped grabbed joined loved left met moved needed packed visited measured""",
    "thing": """apple bag basket blanket bread cake cheese cloth coin cup bucket book drum egg flag fork fan hammer
        honey jug knife ladder leaf letter map meat nut pan plate ring rope sack seed soup spade spoon stick stone
        table thread thimble toy treasure van vase wheel wagon whistle wood zip""",
    "by": "by in on at with behind beside beneath inside outside past through from",
    "place": """path bath beach bridge castle cave church farm field forest garden gate hall harbour hedge hill house
        hut lake lane market mountain river road school shed shop stable station street sea valley village wall
        window well yard zoo""",
    "when": "today again yesterday slowly sadly suddenly happily safely often twice first then",
}
_PATTERNS = (
    "the adjective noun verb the thing by the adjective place",
    "name verb the adjective thing by the place when",
    "when the noun by the place verb the adjective thing",
    "name and the adjective noun verb the thing by the place",
    "the noun verb the thing and name verb the adjective noun",
    "by the adjective place the adjective noun verb name when",
)


def vocabulary() -> list[str]:
    return sorted({"and", *" ".join(_WORDS.values()).lower().split()})


def sentences(seed: int) -> Iterator[list[str]]:
    """An endless run of different sentences."""
    generator, seen = random.Random(seed), set()
    while True:
        slots = generator.choice(_PATTERNS).split()
        words = tuple(generator.choice(_WORDS.get(slot, slot).lower().split()) for slot in slots)
        if words not in seen:
            seen.add(words)
            yield list(words)

"""CTC's tokens: single phones, or sentencepiece units of several."""

import io
from collections.abc import Mapping

from sentencepiece import SentencePieceProcessor, SentencePieceTrainer

from isogloss.errors import IsoglossError
from isogloss.phones.maps import Phones

# sentencepiece would cut a phone such as ʈʰ in two, so each phone goes in as one private-use character.
_FIRST_STAND_IN = 0xF0000


class Units:
    def __init__(self, training: Mapping[str, Phones], count: int) -> None:
        """A count of 0 keeps single phones."""
        self._phones = sorted({phone for phones in training.values() for phone in phones})
        self._letter = {phone: chr(_FIRST_STAND_IN + index) for index, phone in enumerate(self._phones)}
        self._model = None
        pieces = list(self._letter.values())
        if count:
            if count < len(pieces):
                raise IsoglossError(f"recognizer.units is {count}, under the {len(pieces)} phones. Raise it.")
            self._model = self._learn([self._spell(phones) for phones in training.values()], count)
            pieces = [self._model.id_to_piece(number) for number in range(1, len(self._model))]
        self._number = {piece: number for number, piece in enumerate(pieces, start=1)}
        self.tokens: list[Phones] = [(), *(tuple(self._phones[ord(x) - _FIRST_STAND_IN] for x in p) for p in pieces)]
        """Token 0 is the blank."""

    def encode(self, phones: Phones) -> list[int]:
        """A phone that training lacks has no token, and is left out."""
        spelt = self._spell(phones)
        return [self._number[piece] for piece in (self._model.encode(spelt, out_type=str) if self._model else spelt)]

    def _spell(self, phones: Phones) -> str:
        return "".join(self._letter.get(phone, "") for phone in phones)

    @staticmethod
    def _learn(sentences: list[str], count: int) -> SentencePieceProcessor:
        SentencePieceTrainer.train(
            sentence_iterator=iter(sentences),
            model_writer=(model := io.BytesIO()),
            model_type="bpe",
            vocab_size=count + 1,
            hard_vocab_limit=False,
            character_coverage=1.0,
            normalization_rule_name="identity",
            add_dummy_prefix=False,
            max_sentence_length=1 << 20,
            bos_id=-1,
            eos_id=-1,
            minloglevel=2,
        )
        return SentencePieceProcessor(model_proto=model.getvalue())

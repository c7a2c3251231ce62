"""Forced alignment with the phone recogniser's scores."""

import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import torch
from torchaudio.functional import forced_align

from isogloss.align.alignment import Alignment
from isogloss.audio.segments import AudioSegment
from isogloss.audio.utterances import Utterances
from isogloss.data.ctm import Mark
from isogloss.encoders.families.encoder import FRAME_SECONDS
from isogloss.errors import IsoglossError
from isogloss.phones.alignment import LONGEST, closest_variants, ends_of, frames_for_ctc, unit_costs
from isogloss.phones.lexicon import Lexicon
from isogloss.phones.maps import PhoneMap
from isogloss.recognizer.decoding import Decoding
from isogloss.recognizer.model import Model
from isogloss.recognizer.settings import RecognizeSettings

# Two spikes further apart than twice this have a pause between them.
_REACH_FRAMES = 6


class CtcAligner:
    def __init__(
        self, utterances: Utterances, model: Model, settings: RecognizeSettings, scratch: Path, reuse: Iterable[Path]
    ) -> None:
        """`reuse` has folders of `isogloss recognize --posteriors`, which may have the scores already."""
        self._segments, self._settings, self._model = utterances.segments, settings, model
        if any(len(token) > 1 for token in model.tokens):
            raise IsoglossError("CTC alignment needs one token for each phone. Set recognizer.units to 0.")
        self.decoding = Decoding(self._segments.values(), model, settings, scratch, reuse, posteriors=True)

    def align(self, texts: Mapping[str, Sequence[str]], lexicon: Lexicon) -> Iterator[tuple[str, Alignment | str]]:
        """Once all is scored. Tokens that map to one phone pool their probability, and the rest join the blank."""
        to_phones = PhoneMap(self._settings.phone_map)
        heard = [to_phones(token)[-1:] or ("",) for token in self._model.tokens]
        wanted = {phone for variants in lexicon.values() for variant in variants for phone in variant}
        names = ["", *sorted(wanted)]
        pooling = np.array([[(name,) == phone for name in names] for phone in heard], np.float32)
        # A phone that the recogniser lacks may lie wherever any phone does.
        pooling[:, ~pooling.any(0)] = (1 - pooling[:, :1]) / len(names)
        owners: dict[AudioSegment, list[str]] = {}
        for utterance in texts:
            owners.setdefault(self._segments[utterance], []).append(utterance)
        for segment, posteriors in self.decoding.results():
            for utterance in owners.get(segment, []):
                if isinstance(posteriors, str):
                    yield utterance, posteriors
                else:
                    yield utterance, _align(np.log(posteriors @ pooling + 1e-8), names, texts[utterance], lexicon)


def _align(scores: np.ndarray, names: list[str], text: Sequence[str], lexicon: Lexicon) -> Alignment | str:
    words = [lexicon[word] for word in text]
    number = {name: code for code, name in enumerate(names)}
    variants = [[number[phone] for phone in variant] for word in words for variant in word]
    if (total := sum(map(len, variants))) > LONGEST:
        return f"it has {total:,} phones. Cut it into shorter utterances"
    ends = ends_of(variants), ends_of(words)
    said = np.array([code for code, _ in itertools.groupby(scores.argmax(1)) if code], np.int32)
    picks = closest_variants(np.concatenate(variants, dtype=np.int32), ends[0], ends[1], said, unit_costs(len(names)))
    chosen = [variants[index] for index in ends[1][:-1] + picks]
    targets = list(itertools.chain(*chosen))
    if len(scores) < frames_for_ctc(targets):
        return f"too short for its {len(targets)} phones"
    path = forced_align(torch.from_numpy(scores)[None], torch.tensor([targets]))[0][0].numpy()
    starts, stops = (np.flatnonzero((path > 0) & (np.diff(path, **{edge: 0}) != 0)) for edge in ("prepend", "append"))
    # A spike lies inside its phone, so a boundary is put half way between two.
    middles = (stops[:-1] + 1 + starts[1:]) / 2
    first = np.maximum(np.append(0, middles), starts - _REACH_FRAMES)
    last = np.minimum(np.append(middles, len(path)), stops + 1 + _REACH_FRAMES)
    times = zip((first * FRAME_SECONDS).tolist(), (last * FRAME_SECONDS).tolist(), strict=True)
    phones = [Mark(names[code], *span) for code, span in zip(targets, times, strict=True)]
    edges = zip(text, itertools.pairwise(ends_of(chosen)), strict=True)
    return Alignment(phones, [Mark(word, phones[a].start, phones[b - 1].end) for word, (a, b) in edges])

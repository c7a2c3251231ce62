"""The systems. Each has a module in systems/, whose `train` takes a `base.Task`."""

from typing import NamedTuple


class System(NamedTuple):
    module: str
    reads: tuple[str, ...]
    """An input of `isogloss train-did`, and files in it. An scp stands for its arks too."""
    settings: tuple[str, ...]
    """Those that it takes, beside the ones that choose the speakers."""
    kind: str | None = None
    """The features that it starts from."""

    @property
    def inputs(self) -> list[str]:
        return list(dict.fromkeys(name.partition("/")[0] for name in self.reads))

    @property
    def required(self) -> list[str]:
        """i-vectors that a corpus brings come without features."""
        optional = ("channel_embeddings", "channel_phones", *["features"] * ("ivectors" in self.inputs))
        return [name for name in self.inputs if name not in optional]


_STORE, _VAD = ("features/utt2uniq", "features/features.json"), "features/vad.scp"
_NETWORK, _SVM = ("did.network", "did.target_weight"), ("did.svm_c", "did.target_weight")
_IVECTORS = ("ivectors/ivectors.ark", "ivectors/model", "features/features.json")
_LABELS = tuple(f"data/all/{name}" for name in ("utt2spk", "utt2source", "utt2voice", "wav.scp", "segments"))
_WORDS = tuple(f"data/{part}/text" for part in ("train", "dev", "test"))

SYSTEMS = {
    "ivector_svm": System("ivector_classifiers", _IVECTORS, _SVM, "mfcc"),
    "ivector_cosine": System("ivector_classifiers", _IVECTORS, ("did.target_weight",), "mfcc"),
    "mfcc": System("end_to_end", (*_STORE, "features/mfcc_cmvn.scp"), _NETWORK, "mfcc"),
    "fbank": System("end_to_end", (*_STORE, "features/fbank_cmvn.scp"), _NETWORK, "fbank"),
    "z1": System("end_to_end", (*_STORE, _VAD, "fhvae/z1.scp", "fhvae/model"), _NETWORK, "fhvae_fbank"),
    "z2": System("end_to_end", (*_STORE, _VAD, "fhvae/z2.scp", "fhvae/model"), _NETWORK, "fhvae_fbank"),
    "ubnf": System("end_to_end", (*_STORE, "bottleneck/ubnf.scp", "bottleneck/model"), _NETWORK, "mfcc"),
    "encoder": System("encoder", ("embeddings/", "channel_embeddings/", *_LABELS), ("landscape", "did.target_weight")),
    "phonotactic": System("phonotactic", ("phones/text", "channel_phones/text"), (*_SVM, "did.phone_units")),
    "lexical": System("lexical", _WORDS, (*_SVM, "did.word_units")),
}

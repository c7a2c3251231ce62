import numpy as np
import pytest
from sklearn.metrics import precision_recall_fscore_support

from fieldwork import evenly, textgrid
from helpers import recipe_script, write_files
from isogloss.data.checks import load_data_dir

recipe, scoring = recipe_script("l2arctic"), recipe_script("l2arctic", "agreement")


def test_tokens_pair_the_experts_labels_with_what_was_heard(tmp_path):
    grid = textgrid({"phones": evenly("sil DH,D,s AH0 sil,T,a R,R*,s T Z,sil,d sp", 0, 4)})
    files = {"HJK/wav/a1.wav": "", "HJK/wav/a2.wav": "", "HJK/annotation/a1.TextGrid": grid}
    recipe.prepare(write_files(tmp_path / "corpus", files), tmp_path / "out", recipe.Settings(design_speakers=["ASI"]))
    data = load_data_dir(tmp_path / "out", ["utt2lang"])
    assert (data["phones"], data["utt2split"]) == ({"hjk-a1": "ð ə ɹ t z"}, {"hjk-a1": "test"})
    tokens = [token[1:] for token in scoring.tokens_of(data, {"hjk-a1": "d ə ɹ ɾ s"})]
    assert tokens == [("ð", "d", "d"), ("ə", "ə", "ə"), ("ɹ", "ɹ", "ɹ"), ("t", "t", "t"), ("z", "*", "s")]


def test_the_figures_are_scikit_learns_and_the_planted_ones():
    counts = {"ann": (10, 8), "bo": (0, 4), "cy": (2, 1)}
    tokens = [
        scoring.Token(speaker, "z", "zs"[n < true], "zs"[1 <= n <= said])
        for speaker, (true, said) in counts.items()
        for n in range(20)
    ]
    found = scoring.agreement([*tokens, scoring.Token("rare", "z", "z", "z")])
    changed = [[token[side] == "s" for token in tokens] for side in (2, 3)]
    assert found[:3] == pytest.approx(precision_recall_fscore_support(*changed, average="binary")[:3])
    assert found[3:] == pytest.approx((np.corrcoef(np.array([*counts.values()]).T)[0, 1], 2, 1))

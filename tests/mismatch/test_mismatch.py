import numpy as np
import pytest
from praatio import textgrid
from scipy.stats import chi2_contingency, ttest_ind

from helpers import isogloss, table, write_files
from isogloss.data.sheets import read_sheet
from isogloss.errors import IsoglossError
from isogloss.mismatch.entry import Files, analyse_files
from isogloss.mismatch.paper import paper_results
from isogloss.pipeline.settings import all_settings
from isogloss.settings.conf import Conf
from isogloss.stats.rates import compare_rates
from simulation import rewriting, simulate

SETTINGS = all_settings(Conf()).mismatch
CHANGES = {
    "plain": rewriting("we", "e", 0.4),
    "final": rewriting("d #", "t #"),
    "lost": rewriting("# h", "#"),
    "palatal": rewriting("k i", "tɕ i"),
    "merged": rewriting("u a", "wa"),
    "split": rewriting("wa", "o a"),
    "prothesis": rewriting("# s", "# e s"),
}


def analyse(folder, **changes):
    settings = SETTINGS.model_copy(update=changes)
    return analyse_files(Files(folder, folder / "canonical", folder / "recognized"), folder / "out", settings)


def sheet(path):
    return [row.cells for row in read_sheet(path, ["variety"])]


@pytest.fixture(scope="module")
def planted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("planted")
    simulate(folder, dict.fromkeys([*CHANGES, "standard", "same"], 15), 40, 10, CHANGES, seed=0)
    said = table(folder / "recognized")
    marks = (f"{u} 1 {n / 10} 0.1 {phone}\n" for u in said for n, phone in enumerate(said[u].split()))
    write_files(folder, {"ctm": "".join(marks)})
    files = [folder / name for name in ("canonical", "recognized", "out")]
    isogloss("mismatch", folder, *files, "--reference", "Standard", "--ctm", folder / "ctm")
    return folder


def test_each_planted_change_is_found_once_with_its_context(planted):
    rows = sheet(planted / "out" / "findings.tsv")
    assert list(rows[0])[:3] == ["variety", "canonical", "recognized"]
    assert [tuple(row.values())[:6] for row in rows] == [
        ("final", "d", "t", "final", "", ""),
        ("lost", "h", "*", "initial", "", ""),
        ("merged", "u a", "wa", "any", "", ""),
        ("palatal", "k", "tɕ", "any", "", "i"),
        ("plain", "we", "e", "any", "", ""),
        ("prothesis", "*", "e", "boundary", "", "s"),
        ("split", "wa", "o a", "any", "", ""),
    ]
    assert float(rows[4]["excess_low"]) < 0.4 * 0.95 < float(rows[4]["excess_high"])


def test_the_recognisers_error_on_a_changed_phone_is_no_second_finding(tmp_path):
    change, error = rewriting("a", "o"), rewriting("o", "u", 0.2)
    changes = {"standard": error, "dialect": lambda word, generator: error(change(word, generator), generator)}
    simulate(tmp_path, {"standard": 10, "dialect": 10}, 40, 10, changes, seed=0)
    found = analyse(tmp_path)["default"]
    assert [[one["recognized"] for one in found[kind]] for kind in ("findings", "echoes")] == [["o"], ["u"]]


def test_examples_point_at_the_word_and_open_in_praat(planted):
    examples = [row for row in sheet(planted / "out" / "examples.tsv") if row["variety"] == "merged"]
    assert len({row["speaker"] for row in examples}) == 5
    for row in examples:
        first, last = (round(10 * float(row[edge])) for edge in ("start", "end"))
        assert "u a" in row["word_canonical"]
        assert table(planted / "recognized")[row["utterance"]].split()[first:last] == row["word_recognized"].split()
        [tier] = textgrid.openTextgrid(planted / "out" / "textgrids" / f"{row['recording']}.TextGrid", False).tiers
        assert (tier.entries[0].start, tier.entries[0].end) == (float(row["start"]), float(row["end"]))


def test_chi_squared_equals_scipys_on_the_written_matrices(planted):
    counts = {tuple(row.values())[:3]: int(row["count"]) for row in sheet(planted / "out/paper/confusion.tsv")}
    tests = [row for row in sheet(planted / "out/paper/tests.tsv") if row["canonical"] != "*"]
    assert len(tests) > 20
    for row in tests:
        old, new = row["canonical"], row["recognized"]
        cells = [[counts.get((name, old, said), 0) for said in (new, old)] for name in (row["variety"], "standard")]
        assert float(row["chi_squared"]) == pytest.approx(chi2_contingency(cells).statistic, rel=1e-5)


def test_the_papers_common_unique_and_excluded_pairs():
    def matrix(**errors):
        counts = np.diag([0, 1000, 1000, 1000, 1000])
        for (old, new), count in errors.items():
            counts["*aeio".index(old), "*aeio".index(new)] = count
        return counts

    dialects = {"x": matrix(ae=90, ei=300, io=200, oa=4), "y": matrix(ae=80, ei=300, io=10), "z": matrix(ae=70, ei=300)}
    found, _ = paper_results(dialects, matrix(ei=100, ae=5, io=8), "reference", list("*aeio"), SETTINGS.paper)
    assert found["excluded"] == [["e", "i"]]
    assert [tuple(one.values())[:2] for one in found["common"]] == [("a", "e")]
    assert found["unique"] == [{"variety": "x", "canonical": "i", "recognized": "o", "rate": 200 / 1200}]


def test_speakers_who_differ_fool_the_papers_test_but_not_the_default(tmp_path):
    alarms = np.zeros(2)
    for seed in range(20):
        simulate(tmp_path, {"standard": 8, "dialect": 8}, 100, 10, {}, seed)
        found = analyse(tmp_path, min_excess=0)
        alarms += bool(found["default"]["findings"]), bool(found["paper"]["unique"])
    assert alarms[0] <= 1
    assert alarms[1] >= 5


def test_with_equal_tokens_the_test_is_scipys():
    generator, is_reference = np.random.default_rng(0), np.arange(30) < 20
    hits = generator.binomial(1000, generator.beta(5, 30, 30) + 0.06 * ~is_reference)
    ours = compare_rates(hits[None], np.full(30, 1000), is_reference)
    rates = hits[~is_reference] / 1000, hits[is_reference] / 1000
    p_values = [ttest_ind(*rates, equal_var=equal, alternative="greater").pvalue for equal in (True, False)]
    assert ours.p_value[0] == pytest.approx(max(p_values))
    low, high = ttest_ind(*rates, equal_var=False).confidence_interval()
    assert ours.margin[0] == pytest.approx((high - low) / 2) and ours.low[0] < low < high < ours.high[0]


def test_too_few_or_unknown_speakers_support_no_finding(tmp_path):
    simulate(tmp_path, {"standard": 9, "plain": 2}, 30, 10, CHANGES, seed=0)
    default = analyse(tmp_path)["default"]
    assert (default["findings"], default["thin_varieties"]) == ([], ["plain"])
    write_files(tmp_path, {"utt2spk": "".join(f"{name} {name}\n" for name in table(tmp_path / "utt2spk"))})
    unknown = analyse(tmp_path)
    assert "names no speakers" in unknown["untested"] and unknown["default"] is None
    assert sheet(tmp_path / "out" / "findings.tsv") == []


def test_bad_input_is_named_and_missing_utterances_are_listed(tmp_path):
    simulate(tmp_path, {"standard": 4, "plain": 4}, 5, 10, CHANGES, seed=0)
    lines = (tmp_path / "recognized").read_text().splitlines(keepends=True)
    write_files(tmp_path, {"recognized": "".join(lines[1:]) + "stray a\n"})
    analyse(tmp_path)
    assert list(table(tmp_path / "out" / "dropped")) == ["plain000-0000", "stray"]
    with pytest.raises(IsoglossError, match=r"--reference.*plain, standard"):
        analyse(tmp_path, reference="seoul")
    write_files(tmp_path, {"recognized": lines[0] + "plain000-0001 " + "pata" * 9})
    with pytest.raises(IsoglossError, match=r"recognized:2: .*spaces between"):
        analyse(tmp_path)

import csv
import io
import json
import os
import re
import shutil
from xml.etree import ElementTree

import numpy as np
import pytest
from Bio import Phylo
from playwright.sync_api import sync_playwright
from scipy.cluster.hierarchy import cophenet
from scipy.spatial.distance import pdist, squareform

from helpers import isogloss, results, run_here, table
from isogloss.errors import IsoglossError
from isogloss.landscape.tree import cluster, newick
from isogloss.report.document import Paragraph, Table, matrix_figure
from isogloss.report.exports import write_exports
from isogloss.report.figures.drawing import heat_map
from isogloss.report.figures.vowel_chart import arrows_of
from isogloss.report.markdown import to_markdown

SCRIPT, FORMULA = "<script>alert(1)</script>", "=1+1"
LABELS = [SCRIPT, "a|b $x$", FORMULA, "전라"]


def test_labels_stay_text_in_every_export(tmp_path):
    blocks = [Paragraph(SCRIPT), Table(["variety", "x"], [[label, "-0.5"] for label in [*LABELS, r"\input{a} 5%"]])]
    assert r"| a\|b \$x\$ |" in to_markdown("", blocks) and "<script>" not in to_markdown("", blocks)
    write_exports(tmp_path, [*blocks, matrix_figure("m", np.eye(4), LABELS, ("", ""), "")], [])
    assert set(LABELS) <= set(ElementTree.parse(tmp_path / "figures" / "m.svg").getroot().itertext())
    assert "'=1+1\t-0.5\n" in (tmp_path / "tables" / "01_summary.tsv").read_text()
    assert r"\textbackslash{}input\{a\} 5\% & -0.5 \\" in (tmp_path / "tables" / "01_summary.tex").read_text()


def test_a_pdf_holds_ipa_and_never_lacks_a_letter_silently():
    assert b"DejaVuSans" in heat_map(np.eye(2), ["ɰi", "ʈʰ"], ("", "")).pdf()
    with pytest.raises(IsoglossError, match="would lack a letter"):
        heat_map(np.eye(2), ["a", "\U00013000"], ("", "")).pdf()


def test_biopython_reads_the_newick_tree_with_the_dendrograms_distances():
    names, distances = ["a b", "c:(d)", "전라", "e"], squareform(pdist(np.random.default_rng(0).normal(size=(4, 2))))
    tree = cluster(np.array([distances] * 2), names)
    read = Phylo.read(io.StringIO(newick(tree, names)), "newick")
    leaves = {leaf.name: leaf for leaf in read.get_terminals()}
    along = [[read.distance(leaves[first], leaves[second]) for second in names] for first in names]
    np.testing.assert_allclose(along, squareform(cophenet(np.array(tree["linkage"]))), atol=1e-4)


def test_the_distance_matrix_meets_gabmaps_rules(finished_demo):
    (_, *header), *rows = csv.reader(
        (finished_demo / "exp/landscape/distances.tsv").read_text().splitlines(), delimiter="\t"
    )
    matrix = np.array([row[1:] for row in rows], float)
    assert header == [row[0] for row in rows] and (matrix == matrix.T).all() and matrix.min() == matrix.trace() == 0


def test_only_changes_between_vowels_become_arrows():
    pairs = [("iː", "ɪ"), ("we", "e"), ("w", "u"), ("ɔ l", "oʊ"), ("ə", "*"), ("θ", "t")]
    arrows = arrows_of([{"canonical": old, "recognized": new, "excess": 0.5} for old, new in pairs])
    assert [arrow[:2] for arrow in arrows] == pairs[:2]


@pytest.fixture(scope="module")
def with_findings(finished_demo, tmp_path_factory):
    """The demo with hostile names, and with findings from the phones that were really said."""

    work = tmp_path_factory.mktemp("report")
    for name in ("data", "exp"):
        shutil.copytree(finished_demo / name, work / name)
    decoded, said = work / "exp/recognize/analysis", {}
    for line in shutil.copy(finished_demo / "downloads/phones.ctm", decoded / "ctm").read_text().splitlines():
        said.setdefault(line.split()[0], []).append(line.split()[4])
    (decoded / "text").write_text("".join(f"{name} {' '.join(phones)}\n" for name, phones in said.items()))
    sets = work / "exp/g2p"
    files = sets / "analysis", sets / "analysis/phones", decoded / "text", work / "exp/mismatch"
    earlier = "--sets", sets / "results.json", "--recognizer", work / "exp/recognize/results.json"
    run_here("mismatch", *files, "--ctm", decoded / "ctm", *earlier)
    # A random encoder finds nothing, and only a finding gets a map.
    landscape = json.loads((path := work / "exp/landscape/results.json").read_text())
    landscape["claim"]["verdict"] = "found"
    path.write_text(json.dumps(landscape))
    for path in work.glob("exp/*/results.json"):
        text = path.read_text().replace("north_hill", SCRIPT).replace("south_vale", FORMULA)
        path.write_text(text.replace(f"-{SCRIPT}-", "-north_hill-").replace(f"-{FORMULA}-", "-south_vale-"))
    return work


def report(work, out, anonymous=False):
    analyses = [f"--{name}={work / 'exp' / name}" for name in ("landscape", "mismatch", "probe", "did")]
    options = "--set", f"title={json.dumps(SCRIPT)}", "--set", f"report.anonymous={anonymous}"
    run_here("report", work / "data", out, *analyses, "--clips", work / "exp/g2p/analysis", *options)
    return out / "report.html"


@pytest.mark.slow
def test_the_page_works_offline_in_chromium(with_findings, tmp_path):
    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not on PATH")
    path, problems, requests = report(with_findings, tmp_path), [], []
    with sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium, chromium_sandbox=bool(os.geteuid())).new_page(
            offline=True
        )
        for event in ("console", "pageerror", "dialog"):
            page.on(event, problems.append)
        page.on("request", lambda request: requests.append(request.url))
        page.goto(path.as_uri())
        assert page.inner_text("h1") == SCRIPT and page.locator("script").count() == 1
        assert "This page holds audio" in page.inner_text("p >> nth=0")

        page.locator("[data-tip^=voice]").last.dispatch_event("pointermove")
        assert re.fullmatch(r"voice\d+, .+\nvoice\d+-\w+-\d+.*", page.inner_text("#tip"))

        findings = page.locator(".table:has(.open)")
        findings.get_by_role("button", name="rate", exact=True).click()
        rates = [
            int(text[:-1])
            for text in findings.locator("> div > table > tbody > tr:first-child > :nth-child(4)").all_inner_texts()
        ]
        assert rates == sorted(rates, reverse=True) != sorted(rates)
        findings.locator("input").fill("<SCRIPT>")
        assert set(findings.locator("tr:has(.open):visible > :first-child").all_inner_texts()) == {SCRIPT}

        findings.locator("input").fill("")
        finding = findings.locator("> div > table > tbody:has([aria-label='Play the reference'])").first
        finding.locator(".open").click()
        for whose in ("dialect", "reference"):
            finding.get_by_label(f"Play the {whose}").first.click()
            page.locator("audio").evaluate("player => new Promise(done => player.onended = done)")
            assert 0.2 < page.locator("audio").evaluate("player => player.currentTime") < 3.2

        matrix = page.locator(".matrix").nth(1)
        matrix.get_by_role("button", name=FORMULA).click()
        matrix.locator("input").fill(FORMULA)
        assert matrix.locator("tbody:visible td:first-child").all_inner_texts() == [FORMULA]
    assert not problems and [url for url in requests if not url.startswith("data:")] == [path.as_uri()]


def test_examples_pair_a_word_with_the_references_and_places_show_where_it_changes(with_findings):
    variety = table(with_findings / "data/all/utt2lang")
    findings = json.loads((with_findings / "exp/mismatch/results.json").read_text())["default"]["findings"]
    pairs = [(one, one["reference"]) for finding in findings for one in finding["examples"] if one["reference"]]
    assert pairs
    for example, reference in pairs:
        assert (reference["word"], variety[reference["utterance"]]) == (example["word"], "standard")
        assert reference["word_recognized"] == reference["word_canonical"] != example["word_recognized"]
    for finding in (one for one in findings if one["variety"] == "north_coast"):
        rate = {place["latitude"]: place["rate"] for place in finding["places"]}
        assert (rate[45.0], rate[45.9]) == (0, pytest.approx(finding["hits"] / finding["tokens"]))


@pytest.mark.slow
def test_an_anonymous_report_has_no_clip_and_no_name(with_findings, tmp_path):
    page = report(with_findings, tmp_path, anonymous=True).read_text()
    assert "speaker 1" in page and "data:audio" not in page and "holds audio" not in page
    shared = [path for path in tmp_path.rglob("*.*") if path.name != "results.json"]
    assert len(shared) > 20 and not [path for path in shared if re.search(r"voice\d", path.read_text())]


def test_compare_gives_figures_and_only_the_settings_that_differ(finished_demo, tmp_path):
    found = results(finished_demo)
    found["landscape"]["provenance"]["settings"]["landscape"]["landscape"]["folds"] = 9
    (tmp_path / "exp").mkdir()
    (tmp_path / "exp" / "results.json").write_text(json.dumps({"landscape": found["landscape"]}))
    lines = isogloss("compare", finished_demo, tmp_path).stdout.splitlines()
    assert lines[5].count(f"{found['landscape']['default']['snippet']['macro_f1']['value']:.3f} ") == 2
    assert lines[-1] == "| landscape.folds | 3 | 9 |" and lines[-2].startswith("| did, rich, fusion")
    assert "has no exp/results.json" in isogloss("compare", tmp_path / "exp", fails=True).stderr

"""The landscape under the paper's protocol, table by table."""

from collections.abc import Iterator

import numpy as np

from isogloss.landscape.results import PaperResults, PaperTable
from isogloss.report.document import Block, Heading, Paragraph, Table, matrix_figure
from isogloss.runtime.provenance import Skipped

_MEASURES = ("precision", "recall", "f1")


def paper_blocks(paper: PaperResults | Skipped) -> Iterator[Block]:
    yield Heading("The paper's protocol", 3)
    if "skipped" in paper:
        yield Paragraph(f"Not run: {paper['skipped']}.")
        return
    yield Paragraph(
        f"As in Guillaume, Wisniewski and Michaud (2023): logistic regression on layer {paper['layer']} with "
        f"{paper['pooling']} pooling, on the audio as recorded. These splits ignore speakers and recorders, so their "
        "figures compare with the paper's, and are no finding on dialect."
    )
    for title, table in {
        "Table 1, dialect identification, utterance split": paper["utterance_split"],
        "Table 1, dialect identification, file split": paper["file_split"],
        "Table 2, language identification": paper["language"],
        "Table 3, language of unseen dialects": paper["unseen_dialect"],
    }.items():
        yield Heading(title, 4)
        yield from _scores(table)
    yield Heading("Table 4, similarity", 4)
    similarity = paper["similarity"]
    if "skipped" in similarity:
        yield Paragraph(f"Not run: {similarity['skipped']}.")
    else:
        names = similarity["varieties"]
        shares = np.where(np.eye(len(names)), np.nan, similarity["per_cent"])
        caption = "What a classifier trained without a variety takes its snippets for, in per cent."
        yield matrix_figure("paper_similarity", shares, names, ("left out", "predicted"), caption)
    yield Heading("Controls", 4)
    controls = {"file name": paper["file_name_control"], "arbitrary groups": paper["arbitrary_groups_control"]}
    for label, control in controls.items():
        outcome = (
            f"not run, as {control['skipped']}" if "skipped" in control else f"macro-F1 {control['macro']['f1']:.3f}"
        )
        over = f" over {control['recordings']} files" if "recordings" in control else ""
        yield Paragraph(f"Predicting {label}: {outcome}{over}.")


def _scores(table: PaperTable | Skipped) -> Iterator[Block]:
    if "skipped" in table:
        yield Paragraph(f"Not run: {table['skipped']}.")
        return
    rows = [*table["classes"].items(), ("macro average", table["macro"])]
    yield Table(
        ("", "precision", "recall", "F1"), [(name, *(f"{row[m]:.3f}" for m in _MEASURES)) for name, row in rows]
    )
    if "unseen" in table:
        yield Paragraph(f"Unseen in training: {', '.join(table['unseen'].values())}.")
    if table["untested"]:
        yield Paragraph(f"In training only, having too little to split: {', '.join(table['untested'])}.")

"""RESULTS.md"""

import re
from collections.abc import Sequence

from isogloss.report.document import Block, Figure, Heading, Paragraph, Table

_SPECIAL = re.compile(r"[\\`*\[\]<>|&~$]|(?<!\w)_|_(?!\w)")


def to_markdown(title: str, blocks: Sequence[Block]) -> str:
    return "\n\n".join(map(_markdown, [Heading(title, 1), *blocks])) + "\n"


def _markdown(block: Block) -> str:
    match block:
        case Heading(text, level):
            return f"{'#' * level} {_escape(text)}"
        case Paragraph(text, warning, question):
            return "> " * warning + f"**{_escape(question)}** " * bool(question) + _escape(text)
        case Table(header, rows, text_columns):
            rule = ["---" if column < text_columns else "--:" for column in range(len(header))]
            lines = [map(_escape, header), rule, *(map(_escape, row) for row in rows)]
            return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
        case Figure():
            return f"![{block.name}]({block.path()})\n\n{_escape(block.caption)}"


def _escape(text: object) -> str:
    return _SPECIAL.sub(r"\\\g<0>", " ".join(str(text).split()))

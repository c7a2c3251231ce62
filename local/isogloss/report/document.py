"""A report as a list of blocks, which both the page and RESULTS.md are made from. All text is plain text."""

import base64
import re
from collections.abc import Sequence
from dataclasses import dataclass

from jinja2 import Environment, PackageLoader, StrictUndefined

_MARKDOWN_SPECIAL = re.compile(r"[\\`*\[\]<>|&~$]|(?<!\w)_|_(?!\w)")


@dataclass
class Heading:
    text: str
    level: int = 2


@dataclass
class Paragraph:
    text: str
    warning: bool = False


@dataclass
class Table:
    header: Sequence[str]
    rows: Sequence[Sequence[object]]
    text_columns: int = 1
    """The columns after these hold numbers."""


@dataclass
class Figure:
    name: str
    svg: bytes
    caption: str

    @property
    def path(self) -> str:
        return f"figures/{self.name}.svg"

    @property
    def data_address(self) -> str:
        return f"data:image/svg+xml;base64,{base64.b64encode(self.svg).decode()}"


type Block = Heading | Paragraph | Table | Figure


def to_html(title: str, blocks: Sequence[Block]) -> str:
    loader = PackageLoader("isogloss.report", ".")
    environment = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True)
    return environment.get_template("page.html").render(title=title, blocks=[(type(b).__name__, b) for b in blocks])


def to_markdown(title: str, blocks: Sequence[Block]) -> str:
    return "\n\n".join(map(_markdown, [Heading(title, 1), *blocks])) + "\n"


def _markdown(block: Block) -> str:
    match block:
        case Heading(text, level):
            return f"{'#' * level} {_escape(text)}"
        case Paragraph(text, warning):
            return f"{'> ' * warning}{_escape(text)}"
        case Table(header, rows, text_columns):
            rule = ["---" if column < text_columns else "--:" for column in range(len(header))]
            lines = [map(_escape, header), rule, *(map(_escape, row) for row in rows)]
            return "\n".join(f"| {' | '.join(cells)} |" for cells in lines)
        case Figure():
            return f"![{block.name}]({block.path})\n\n{_escape(block.caption)}"


def _escape(text: object) -> str:
    return _MARKDOWN_SPECIAL.sub(r"\\\g<0>", " ".join(str(text).split()))

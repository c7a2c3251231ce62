"""report.html: one file, which asks the network for nothing."""

import base64
import hashlib
from collections.abc import Sequence
from importlib.resources import files

from jinja2 import Environment, PackageLoader, StrictUndefined

from isogloss.report.document import Block


def to_html(title: str, blocks: Sequence[Block]) -> str:
    environment = Environment(
        loader=PackageLoader("isogloss.report", "."), autoescape=True, undefined=StrictUndefined, trim_blocks=True
    )
    environment.filters["base64"] = _base64
    script = files("isogloss.report").joinpath("page.js").read_text(encoding="utf-8")
    # The page's policy lets this script run, and no other.
    allowed = _base64(hashlib.sha256(script.encode()).digest())
    kinds = [(type(block).__name__, block) for block in blocks]
    return environment.get_template("page.html").render(title=title, blocks=kinds, script=script, allowed=allowed)


def _base64(content: bytes) -> str:
    return base64.b64encode(content).decode()

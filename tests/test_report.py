from xml.etree import ElementTree

import numpy as np

from isogloss.report.document import Paragraph, Table, to_html, to_markdown
from isogloss.report.drawing import heat_map

LABELS = ["<script>alert(1)</script>", "a|b $x$", "전라"]


def test_labels_stay_text():
    blocks = [Paragraph(LABELS[0]), Table(["variety"], [[label] for label in LABELS])]
    assert "<script>" not in to_html(LABELS[0], blocks)
    assert r"| a\|b \$x\$ |" in to_markdown("", blocks)
    assert "<script>" not in to_markdown("", blocks)
    assert set(LABELS) <= set(ElementTree.fromstring(heat_map(np.eye(3), LABELS, ("", ""))).itertext())

import pytest

from helpers import write_files
from isogloss.data.labels import label_id
from isogloss.data.sheets import read_sheet, write_sheet
from isogloss.errors import IsoglossError


def read(tmp_path, text):
    return read_sheet(write_files(tmp_path, {"t.csv": text}) / "t.csv", ["file", "first_language"])


@pytest.mark.parametrize(
    "text",
    [
        'file,first_language\na.wav,"x, y"\n',
        "\ufeffFile;First Language\r\n\r\n;\r\na.wav; x, y \r\n",
        "Speakers of 2024\n\nfirst_language\tFILE\nx, y\ta.wav",
    ],
)
def test_saved_forms_read_alike(tmp_path, text):
    assert [row.cells for row in read(tmp_path, text)] == [{"file": "a.wav", "first_language": "x, y"}]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("file,language\n", "t.csv:1: no header"),
        ("file,first_language\na,x\nb,x,y\n", "t.csv:3: 3 cells"),
        ('file,first_language\na,"x\n', "t.csv:2: .*quotes"),
    ],
)
def test_an_ambiguous_table_is_refused(tmp_path, text, message):
    with pytest.raises(IsoglossError, match=message):
        read(tmp_path, text)


def test_a_formula_stays_text(tmp_path):
    write_sheet(tmp_path / "t.tsv", ["name", "value"], [["=1+1", -0.5]])
    assert (tmp_path / "t.tsv").read_text() == "name\tvalue\n'=1+1\t-0.5\n"


def test_labels_that_differ_in_form_only_are_one():
    assert {label_id(name) for name in ("São Paulo", " sa\u0303o  PAULO", "são-paulo")} == {"são_paulo"}

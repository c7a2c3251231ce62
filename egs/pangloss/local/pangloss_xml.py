"""The Pangloss Collection's XML: OLAC catalogue records, and annotations."""

from collections.abc import Iterator
from pathlib import PurePosixPath
from typing import NamedTuple
from urllib.parse import unquote
from xml.etree.ElementTree import Element

from isogloss.data.labels import label_id

_CODE = "{http://www.language-archives.org/OLAC/1.1/}code"
_LANGUAGE = "{http://www.w3.org/XML/1998/namespace}lang"
_ITEM_ID = "{http://crdo.risc.cnrs.fr/schemas/}id"


class Record(NamedTuple):
    name: str
    stems: list[str]
    """Of its file, and of that file's copies in other formats."""
    is_audio: bool
    links: set[str]
    """The records that it requires, or is required by."""
    language: str
    words: str
    """Its subjects and places, as one id."""
    speakers: list[str]


class Sentence(NamedTuple):
    start: str
    end: str
    text: str


def records(root: Element) -> Iterator[Record]:
    """From an OAI-PMH answer, or from the catalogue that the Eastling editor writes."""
    for record in (*root.iterfind(".//{*}record"), *root.iterfind(".//{*}item")):
        subjects = record.findall(".//{*}subject")
        people = [one for one in record.iterfind(".//{*}contributor") if one.get(_CODE) == "speaker"]
        # A name with a language is another spelling of one without.
        speakers = [one for one in people if not one.get(_LANGUAGE)] or people
        files = _texts(record, "identifier") + _texts(record, "isFormatOf")
        yield Record(
            _last_part(record.get(_ITEM_ID) or record.findtext("{*}header/{*}identifier") or ""),
            [PurePosixPath(unquote(file)).stem for file in files],
            any(kind.startswith("audio") for kind in _texts(record, "format")),
            {_last_part(link) for link in _texts(record, "requires") + _texts(record, "isRequiredBy")},
            next((code for subject in subjects if (code := subject.get(_CODE))), ""),
            label_id(" ".join(_texts(record, "subject") + _texts(record, "spatial"))),
            [name for one in speakers if (name := label_id(one.text or ""))],
        )


def kind_of(root: Element) -> str:
    """TEXT or WORDLIST for an annotation."""
    return root.tag.rpartition("}")[2]


def sentences(root: Element) -> Iterator[Sentence]:
    """Words have times and forms too, so only a sentence's direct children count."""
    for sentence in root.iterfind("{*}S"):
        forms = sorted(sentence.iterfind("{*}FORM"), key=lambda form: form.get("kindOf") != "phono")
        times = {} if (audio := sentence.find("{*}AUDIO")) is None else audio.attrib
        text = "".join(forms[0].itertext()) if forms else ""
        yield Sentence(times.get("start", ""), times.get("end", ""), text)


def _texts(record: Element, tag: str) -> list[str]:
    return [(one.text or "").strip() for one in record.iterfind(f".//{{*}}{tag}")]


def _last_part(identifier: str) -> str:
    return identifier.strip().rpartition(":")[2]

"""Each parser gets damaged samples, and may answer only with a result or a clear error, and soon.

The quick tests try a few hundred. `utils/test.sh -m long tests/fuzzing` gives each parser ten minutes.
"""

import itertools
import logging
import random
import re
import time

import numpy as np
import pytest

from fieldwork import eaf, encode, evenly, listed, textgrid, write_spreadsheet
from helpers import noise, write_audio, write_files
from isogloss.audio.segments import SegmentReader
from isogloss.audio.survey import survey
from isogloss.data.alignments import corpus_alignments, read_alignment
from isogloss.data.checks import load_data_dir
from isogloss.data.ctm import read_ctm
from isogloss.data.datadir import DataDir
from isogloss.did.scores import read_scores
from isogloss.errors import IsoglossError, raise_problems
from isogloss.phones.classes import question_classes
from isogloss.phones.dictionary import Dictionary
from isogloss.phones.lexicon import read_lexicon
from isogloss.phones.maps import PhoneMap

SLOWEST_SECONDS = 5
ODD = ["", "-1", "0", "1e999", "1e9", "nan", "inf", "9" * 5000, "٣", "²", "1,5", "1:2", "-", "..", "\0", "\ufeff", "\r"]
ODD += [
    "\n",
    "\t",
    " ",
    '"',
    "'",
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    "<",
    "\\",
    "|",
    "*",
    "#",
    "@",
    "/",
    ";",
    ",",
    ":",
    "İ",
    "ß",
]
ODD += ["\u2028", "\x85", "\u0301", "NA", "x" * 200_000, "(" * 3000, "a'" * 3000, "1 " * 3000]
TOKEN = re.compile(rb"[\w.]+|.", re.DOTALL)
TURNS = [(0, 1, "we rowed"), (1.5, 2, r"sch\o\"n")]
GRID = {
    "Ann - words": evenly("we sp rowed", 0, 2),
    "Ann - phones": evenly("w i r o d", 0, 2),
    "Bo": TURNS,
    "style": TURNS,
}
TIERS = [("ref@A", "Ann", "", TURNS), ("tx@A", "", "ref@A", TURNS), ("Bo", "", "", [(0, "x", "a"), ("x", 1, "b")])]
PEOPLE = "file,speaker,variety\na.wav,Ann,n\n"
ROWS = [
    ["file", "speaker", "variety", "start", "end", "sex", "age", "lat", "lon", "channel", "split", "text", "site"],
    ["a.wav", "Ann", "North", 0.5, 1.25, "f", "20-29", 45.5, -3, "left", "train", "we, rowed", "x"],
    ["A", "Bo", "South", "0:00:01.5", 2, "m", 61, "", "", 2, "test", "", "y"],
]


def mutated(rng, sample):
    parts = TOKEN.findall(sample) if len(sample) < 5000 else [sample[n : n + 4] for n in range(0, len(sample), 4)]
    for _ in range(rng.choice([1, 1, 2, 4])):
        at = rng.randrange(min(len(parts), rng.choice([40, len(parts)])) + 1) if parts else 0
        end, other = at + rng.choice([0, 1, 1, 1, 5, 40, len(parts)]), rng.randrange(len(parts) + 1)
        odd, copied = rng.choice(ODD).encode(), parts[other : other + rng.choice([1, 1, 20])]
        parts[at:end] = rng.choice([[odd], [odd], copied, copied, [], [rng.randbytes(rng.choice([1, 4]))]])
    return b"".join(parts)


def texts(**files):
    return [(name.replace("_", "."), text.encode()) for name, own in files.items() for text in own]


def corpus_with_annotation(path):
    if "labels.scp" in (data := listed(path.parent, {"a.wav": "", "metadata.csv": PEOPLE})):
        list(corpus_alignments(data, None))


def tables(folder):
    write_audio(folder / "a.wav", noise(2)[:, None] * [1, 1])
    books = [write_spreadsheet(folder.with_name(f"metadata.{suffix}"), ROWS) for suffix in ("csv", "xlsx", "ods")]
    other = "Trip\r\nSpeaker;Dialect;Onset (ms);Duration (samples)\r\na;n;1,5;8000\r\n".encode("cp1252")
    return [(path.name, path.read_bytes()) for path in books + books[:1] * 8] + [("metadata.csv", other)] * 3


def recordings(folder):
    sound, outside = noise(0.5), folder.parent
    paths = [
        write_audio(outside / f"a.{suffix}", np.c_[sound, -sound]) for suffix in ("wav", "aiff", "flac", "mp3", "ogg")
    ]
    paths += [encode(outside / name, sound, "aac", picture=name == "a.mp4") for name in ("a.m4a", "a.aac", "a.mp4")]
    return [(path.name, path.read_bytes()) for path in paths] + [("a.ark", b"u " + paths[0].read_bytes())]


def recording(path):
    location = f"{path}:2" if path.suffix == ".ark" else str(path)
    found = survey(DataDir({"wav.scp": {"r": location}, "segments": {"u": "r 0 0.3"}}))
    with SegmentReader() as reader:
        raise_problems(
            [
                one
                for one in [*found.dropped.values(), *reader.read_all(found.segments.values())]
                if isinstance(one, str)
            ]
        )


KALDI = {
    "wav.scp": "r a.wav\n",
    "segments": "u r 0 1.5 0\nv r 2 -1\n",
    "utt2spk": "u s\nv s\n",
    "utt2lang": "u n\nv n\n",
}
KALDI |= {"spk2age": "s 30\n", "utt2place": "u 45.5 -3\nv\n", "utt2dur": "u 1.5\nv 2\n", "utt2num_frames": "u 1\nv 2\n"}


def data_dir(path):
    data = load_data_dir(
        write_files(path.parent, {n: text for n, text in KALDI.items() if n != path.name}), ["utt2spk"]
    )
    data.subset(data.utterances).sources()


def words(path):
    lexicon = read_lexicon(path)
    Dictionary(lexicon).words(path.read_bytes().decode(errors="replace"))


def phone_files(path):
    {".lab": read_alignment, ".phn": read_alignment, ".ctm": read_ctm}[path.suffix](path)


def phone_tables(path):
    question_classes(path) if path.suffix == ".hed" else PhoneMap(str(path))(["w", "a", "AH0"])


PARSERS = {
    "textgrid": (
        lambda _: texts(a_TextGrid=[textgrid(GRID, form) for form in ("long", "short", "chronological")]),
        corpus_with_annotation,
    ),
    "elan": (lambda _: texts(a_eaf=[eaf(TIERS)]), corpus_with_annotation),
    "table": (tables, lambda path: listed(path.parent)),
    "audio": (recordings, recording),
    "data_dir": (lambda _: [(name, text.encode()) for name, text in KALDI.items()], data_dir),
    "words": (
        lambda _: texts(
            d=["l'\tl\nka:ni\t0.5\t1\tk aː n i\n's\tz\noeuf\t9 f # (egg)\n", ";;; CMU\nA(2)  1 EY1\nB-C B IY\n"]
        ),
        words,
    ),
    "phone_times": (
        lambda _: texts(
            a_lab=["0 500000 x^sil-a+b=c/A:1[2]\n500000 900000 x^sil-a+b=c/A:1[3]\n"],
            a_phn=["0 1600 h#\n1600 3200 sh\n"],
            a_ctm=[";; note\nu 1 0.5 0.25 a 0.9\nu 1 0.75 0.1 b\n"],
        ),
        phone_files,
    ),
    "phone_tables": (
        lambda _: texts(
            q_hed=['QS "C-Vowel" {*-a+*,*-e+*}\nCQS "x" {@(\\d+)_}\nQS "C-b" {-b+}\n'], m=["# map\nw a > wa\nAH > *\n"]
        ),
        phone_tables,
    ),
    "scores": (
        lambda _: texts(s=["n s\nu 1 -2.5\nv 0 1\n", ',id,n,s\n0,"u",1,2\n1,v,3,4\n', "n u 1\ns u 2\nn v 3\ns v 4\n"]),
        lambda path: read_scores(path, {"u": "n", "v": "s"}, write_files(path.parent, {"key": "u n\nv s\n"}) / "key"),
    ),
}


def fuzz(name, tmp_path, goes_on):
    (folder := tmp_path / "corpus").mkdir()
    samples_in, parse = PARSERS[name]
    samples, outcomes, faults = samples_in(folder), {"read": 0, "refused": 0}, {}
    for seed in itertools.takewhile(goes_on, itertools.count()):
        rng = random.Random(seed)
        file, sample = samples[seed % len(samples)]
        (path := folder / file).write_bytes(mutated(rng, sample) if seed >= len(samples) else sample)
        started = time.process_time()
        try:
            parse(path)
            outcomes["read"] += 1
        except IsoglossError as error:
            assert seed >= len(samples), error
            outcomes["refused"] += 1
        except Exception as error:
            faults.setdefault(repr(error)[:40], (seed, file, repr(error)[:200]))
        if time.process_time() - started > SLOWEST_SECONDS:
            faults.setdefault("slow", (seed, file))
        path.unlink()
    logging.getLogger(__name__).warning("%s: %s", name, outcomes)
    assert not faults


@pytest.mark.parametrize("name", PARSERS)
def test_damaged_input_gets_a_result_or_a_clear_error(name, tmp_path):
    fuzz(name, tmp_path, lambda seed: seed < 150)


@pytest.mark.long
@pytest.mark.parametrize("name", PARSERS)
def test_ten_minutes_of_damaged_input(name, tmp_path):
    started = time.process_time()
    fuzz(name, tmp_path, lambda _: time.process_time() - started < 600)

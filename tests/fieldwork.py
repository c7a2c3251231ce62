"""Annotations, tables and media as other programs write them."""

import csv
import io
import zlib
from xml.sax.saxutils import escape, quoteattr

import av
import numpy as np

from helpers import RATE, recipe_script, write_files
from isogloss import ROOT
from isogloss.corpora.listing import Remarks
from isogloss.data.checks import load_data_dir
from isogloss.settings.conf import read_yaml

custom = recipe_script("custom")
DEFAULTS = read_yaml(ROOT / "egs/custom/conf/default.yaml")["corpus"]


def listed(corpus, files=None, **settings):
    """The data dir that the custom recipe makes of a corpus, into `out` beside it."""
    for stale in (out := corpus.with_name("out")).glob("*"):
        stale.unlink()
    custom.prepare(write_files(corpus, files or {}), out, custom.Settings(**DEFAULTS | settings))
    return load_data_dir(out, ("wav.scp", "utt2spk", "utt2lang"))


def remarks(corpus):
    return Remarks.read(corpus.with_name("out"))


def said(data):
    """Each utterance's speaker, times and text."""
    texts = data.tables.get("text", {})
    return sorted((data["utt2spk"][u], *data.segment(u)[1:3], texts.get(u, "")) for u in data.utterances)


def evenly(labels, start, end):
    edges = np.linspace(start, end, len(labels.split()) + 1).round(3).tolist()
    return list(zip(edges, edges[1:], labels.split(), strict=False))


def textgrid(tiers, form="long", start=0, end=4):
    def quoted(text):
        return '"' + text.replace('"', '""') + '"'

    if form == "chronological":
        lines = ['"Praat chronological TextGrid text file"', f"{start} {end}   ! Time domain.", f"{len(tiers)}   ! 1 2"]
        lines += [f'"IntervalTier" {quoted(name)} {start} {end}' for name in tiers]
        marks = sorted((a, number, b, text) for number, own in enumerate(tiers.values(), 1) for a, b, text in own)
        return "\n".join([*lines, *(f"\n! tier:\n{n} {a} {b}\n{quoted(text)}" for a, n, b, text in marks)])
    fields = [("xmin = ", start), ("xmax = ", end), ("tiers? ", "<exists>"), ("size = ", len(tiers))]
    for number, (name, marks) in enumerate(tiers.items(), 1):
        fields += [(f"item [{number}]:\n class = ", '"IntervalTier"'), ("name = ", quoted(name)), *fields[:2]]
        fields.append(("intervals: size = ", len(marks)))
        for index, (first, last, text) in enumerate(marks, 1):
            fields += [(f"intervals [{index}]:\n xmin = ", first), ("xmax = ", last), ("text = ", quoted(text))]
    body = "".join(f"{label * (form == 'long')}{value} \n" for label, value in fields)
    return f'File type = "ooTextFile"\nObject class = "TextGrid"\n\n{body}'


def eaf(tiers, media="a.wav"):
    """Each tier is (name, participant, parent, marks). A time that is a text names a slot without one."""
    slots, body = {}, ""
    for name, participant, parent, marks in tiers:
        body += f"<TIER TIER_ID={quoteattr(name)} PARTICIPANT={quoteattr(participant)}"
        body += f" PARENT_REF={quoteattr(parent)}>" if parent else ">"
        for start, end, text in marks:
            first, last = (slots.setdefault(time, f"ts{len(slots)}") for time in (start, end))
            own, of_parent = (f"a{zlib.crc32(tier.encode())}{first}" for tier in (name, parent))
            kind = "REF_ANNOTATION" if parent else "ALIGNABLE_ANNOTATION"
            link = f'ANNOTATION_REF="{of_parent}"' if parent else f'TIME_SLOT_REF1="{first}" TIME_SLOT_REF2="{last}"'
            body += f'<ANNOTATION><{kind} ANNOTATION_ID="{own}" {link}>\n'
            body += f"<ANNOTATION_VALUE>{escape(text)}</ANNOTATION_VALUE></{kind}></ANNOTATION>\n"
        body += "</TIER>\n"
    values = {slot: "" if isinstance(t, str) else f'TIME_VALUE="{round(1000 * t)}"' for t, slot in slots.items()}
    order = "".join(f'<TIME_SLOT TIME_SLOT_ID="{slot}" {value}/>\n' for slot, value in values.items())
    header = f'<HEADER><MEDIA_DESCRIPTOR MEDIA_URL="file:///C:/field/{media}" MIME_TYPE="audio/x-wav"/></HEADER>'
    return f"<ANNOTATION_DOCUMENT>{header}<TIME_ORDER>{order}</TIME_ORDER>{body}</ANNOTATION_DOCUMENT>"


def write_spreadsheet(path, rows, encoding="utf-8", separator=","):
    if path.suffix == ".xlsx":
        import openpyxl

        book = openpyxl.Workbook()
        for row in rows:
            book.active.append(row)
        book.save(path)
    elif path.suffix == ".ods":
        import pandas as pd

        width = max(map(len, rows))
        pd.DataFrame([[*row, *[None] * (width - len(row))] for row in rows]).to_excel(
            path, header=False, index=False, engine="odf"
        )
    else:
        csv.writer(text := io.StringIO(), delimiter=separator).writerows(rows)
        path.write_bytes(text.getvalue().encode(encoding))
    return path


def encode(path, samples, codec, rate=RATE, picture=False, late=0.0, **options):
    """With FFmpeg. The sound may start `late` seconds after a picture."""
    with av.open(str(path), "w", options=options) as container:
        video = container.add_stream("mpeg4", rate=5, width=16, height=16) if picture else None
        sound = container.add_stream(codec, rate=rate, layout="mono") if codec else None
        for _ in range(10 * picture):
            container.mux(video.encode(av.VideoFrame.from_ndarray(np.zeros((16, 16, 3), np.uint8))))
        if sound:
            sound.cctx.bit_rate = 64_000
            frame = av.AudioFrame.from_ndarray(samples.astype(np.float32)[None], "flt", "mono")
            frame.rate, frame.pts = rate, round(late * rate)
            container.mux(sound.encode(frame))
        for stream in filter(None, (video, sound)):
            container.mux(stream.encode(None))
    return path

from types import SimpleNamespace

import pytest

from helpers import noise, table, write_audio, write_files
from isogloss.audio.utterances import load_utterances
from isogloss.data.ctm import Mark
from isogloss.pipeline.settings import all_settings
from isogloss.recognizer import recognition
from isogloss.recognizer.speech_map import SpeechMap
from isogloss.settings.conf import Conf


def settings(*changes):
    return all_settings(Conf([f"recognize.{change}" for change in changes])).recognize


def marks(tokens):
    return [Mark(token, place / 10, (place + 1) / 10) for place, token in enumerate(tokens.split())]


def test_the_usual_labels_for_silence_and_noise_go_and_phones_like_them_stay():
    labels = "sil SIL !SIL sil_B sp spn NSN pau epi h# <p:> <unk> [noise] +BREATH+ ++UM++ #0 |"
    phones = "s p Sp si h ʔ ǀ ! + < { a_B AH0"
    assert SpeechMap(None)(f"{labels} {phones}".split()) == tuple(phones.split())


def test_a_map_may_turn_such_a_label_into_phones_or_a_token_into_silence(tmp_path):
    own = write_files(tmp_path, {"map": "sp > s p\nquiet > sil\n"}) / "map"
    assert SpeechMap(str(own))(["quiet", "sp", "a"]) == ("s", "p", "a")


@pytest.mark.parametrize(("phone_map", "tokens"), [("null", "sil ɑ spn t"), ("timit", "h# aa pau t")])
def test_transcriptions_hold_no_silence_and_keep_their_times(phone_map, tokens, tmp_path):
    write_files(tmp_path, {"wav.scp": f"u {write_audio(tmp_path / 'u.wav', noise(1))}\n"})
    utterances = load_utterances(tmp_path)
    decoding = SimpleNamespace(marks=lambda *_: {utterances.segments["u"]: marks(tokens)})
    recognition.write_transcriptions(utterances, decoding, settings(f"phone_map={phone_map}"), tmp_path, tmp_path)
    assert table(tmp_path / "text") == {"u": "ɑ t"}
    rows = map(str.split, (tmp_path / "ctm").read_text().splitlines())
    assert [(float(row[2]), float(row[3]), row[4]) for row in rows] == [(0.1, 0.1, "ɑ"), (0.3, 0.1, "t")]

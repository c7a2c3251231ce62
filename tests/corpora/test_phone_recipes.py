"""The recipes of the mismatch analysis, on invented corpora in their real layouts."""

import json
import unicodedata

import pytest
import soundfile

from helpers import isogloss, noise, recipe_script, results, table, talk, write_audio, write_files
from layouts import SYLLABLES


def test_timit_in_the_ldc_layout_keeps_its_test_set_and_trains_on_no_sa_sentence(tmp_path):
    for folder in ("TRAIN/DR1/FAAA0", "TRAIN/DR7/MBBB0", "TEST/DR7/MCCC0"):
        for name in ("SA1", "SX5"):
            labels = {f"{name}.PHN": "0 9 h#\n9 20 tcl\n20 30 t\n30 50 ux\n", f"{name}.TXT": "0 50 Two.\n"}
            place = write_files(tmp_path / "corpus" / folder, labels)
            write_audio(place / f"{name}.WAV", noise(1), format="NIST")
            write_audio(place / f"{name}.WAV.wav", noise(1))
    write_files(tmp_path / "corpus" / "DOC", {"TIMITDIC.TXT": "; two words\ntwo  /t uw1/\nuse~n  /y uw1 s/\n"})
    recipe_script("timit").prepare(tmp_path / "corpus", out := tmp_path / "out")
    assert [table(out / "phones")[f"faaa0-{name}"] for name in ("sa1", "sx5")] == ["", "sil t̚ t u"]
    assert (out / "lexicon.txt").read_text() == "two\tt u\nuse\tj u s\n"
    isogloss("run", "--recipe", "timit", "--corpus", tmp_path / "corpus", "--stop-stage", 1, cwd=tmp_path / "out")
    assert table(out / "data" / "test" / "spk2utt") == {"mccc0": "mccc0-sa1 mccc0-sx5"}


@pytest.mark.slow
def test_aihub_runs_from_its_labels_to_a_report(finished_demo, tmp_path):
    corpus, model = tmp_path / "corpus", finished_demo / "exp" / "recognizer" / "model"
    speech = soundfile.read(next((finished_demo / "downloads" / "wav").iterdir()))[0]
    texts = ["(SP:가) 괘.", unicodedata.normalize("NFD", "너 (FP:미)"), "가 3", "가"]
    for region in ("경상", "전라", "제주"):
        for number, text in enumerate(texts):
            stem = f"노인남여_노인대화07_F_김XX_60_{region}_실내_{number:05d}"
            label = "\ufeff" + json.dumps({"발화정보": {"stt": text, "fileNm": f"{stem}.wavp"}}, ensure_ascii=False)
            write_files(corpus / "[라벨]1.AI챗봇", {f"{stem}.json": label if number < 3 else "{"})
            write_audio(corpus / "원천데이터" / f"{unicodedata.normalize('NFD', stem)}.WAV", speech, format="WAV")
    for speaker in range(101, 106):
        place = write_files(
            tmp_path / "zeroth/train_data_01/003" / str(speaker), {"a.trans.txt": f"{speaker}_003_01 미 가"}
        )
        write_audio(place / f"{speaker}_003_01.flac", talk(2, speaker))
    write_files(tmp_path, {"words.dict": "".join(f"{word}\t{phones}\n" for word, phones in SYLLABLES.items())})
    options = ["--corpus", corpus, "--standard-corpus", tmp_path / "zeroth", "--workdir", work := tmp_path / "work"]
    sets = ["data.match_voices=false", "g2p.dictionary=words.dict", f"recognize.model={model}"]
    done = isogloss("run", "--recipe", "aihub_senior", *options, *(w for s in sets for w in ("--set", s)), cwd=tmp_path)
    assert "stage 5 train_recognizer: off" in done.stderr
    assert [len(table(work / "data" / name)) for name in ("dropped", "excluded")] == [2, 4]
    assert sorted(table(work / "exp/g2p/analysis/phones").values()) == ["k a k we"] * 2 + ["m i k a"] + ["n ʌ m i"] * 2
    assert "3\t2\tit holds a digit" in (work / "exp/g2p/unknown_words.tsv").read_text()
    found = results(work)["mismatch"]
    assert (found["default"]["findings"], found["paper"]["baseline"]) == ([], "recognizer")
    report, rate = (work / "exp" / "RESULTS.md").read_text(), found["paper"]["mismatch"]["jeolla"]["rate"]
    assert "The reference is another corpus" in report and f"| jeolla | 13.61 / {100 * rate:.2f} |" in report


def test_one_passage_for_all_cannot_train_its_own_recogniser(tmp_path):
    rows = "".join(f"english{n},english,male,{'usa' if n < 8 else 'uk'}\n" for n in range(12))
    files = {"speakers_all.csv": f"filename,native_language,sex,country\n{rows}", "reading-passage.txt": "Call Stella."}
    for number in range(12):
        write_audio(write_files(tmp_path / "corpus", files) / "recordings" / f"english{number}.mp3", noise(1))
    options = ["--recipe", "speech_accent_archive", "--corpus", tmp_path / "corpus", "--analyses", "mismatch"]
    assert "stage 5 train_recognizer: off" in isogloss("run", *options, "--workdir", tmp_path / "work").stderr
    assert "give --standard-corpus" in (tmp_path / "work" / "exp" / "RESULTS.md").read_text()
    assert results(tmp_path / "work") == {}

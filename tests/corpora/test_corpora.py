from helpers import noise, recipe_script, table, write_audio, write_files
from isogloss.data.ctm import read_ctm

archive = recipe_script("speech_accent_archive")
DIALECTS, pronounce = recipe_script("demo", "dialects").DIALECTS, recipe_script("demo", "phonemes").pronounce

SPEAKERS = """age,filename,native_language,sex,country,file_missing?,,
20,german1,german,famale,austria,FALSE,,
21,german2,German,male,germany,FALSE,,
22,german3,german,male,germany,TRUE,,
23,thai1,thai,male,thailand,FALSE,,
"""


def test_the_accent_archive_accounts_for_every_recording(tmp_path):
    corpus = write_files(tmp_path / "corpus", {"speakers_all.csv": SPEAKERS})
    for name in ("german1", "german2", "thai1", "stray"):
        write_audio(corpus / "recordings" / "recordings" / f"{name}.mp3", noise(1))
    archive.prepare(
        corpus, out := tmp_path / "l1", archive.Settings(variety="first_language", languages=[], min_speakers=2)
    )
    assert table(out / "utt2lang") == {"german1-stella": "german", "german2-stella": "german"}
    assert table(out / "spk2gender") == {"german1": "f", "german2": "m"}
    assert [list(table(out / name)) for name in ("dropped", "excluded")] == [["stray-stella"], ["thai1-stella"]]
    archive.prepare(corpus, out, archive.Settings(variety="country", languages=["German"], min_speakers=1))
    assert table(out / "lang2group") == {"german_austria": "german", "german_germany": "german"}


def test_planted_changes_respect_their_context():
    def said(word):
        return " ".join(phoneme.phone for phoneme in DIALECTS["north_coast"].say(pronounce(word)))

    assert [said(word) for word in ("stops", "hat", "behind")] == ["ʃ t ɒ p s", "ɑː t", "b ɪ h aɪ n d"]


def test_the_demo_says_exactly_the_planted_forms(finished_demo):
    marks, data = read_ctm(finished_demo / "downloads" / "phones.ctm"), finished_demo / "data" / "all"
    varieties = table(data / "utt2lang")
    for name, text in table(data / "text").items():
        planted = [phoneme.phone for word in text.split() for phoneme in DIALECTS[varieties[name]].say(pronounce(word))]
        assert [mark.token for mark in marks[name]] == planted


def test_the_demo_crosses_voices_with_varieties_and_repeats_no_sentence(finished_demo):
    speaker, variety, text = (table(finished_demo / "data" / "all" / name) for name in ("utt2spk", "utt2lang", "text"))
    assert len({(speaker[name], variety[name]) for name in speaker}) == 6 * len(DIALECTS)
    assert len(set(text.values())) == len(text)

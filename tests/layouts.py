"""Small invented corpora in the real ones' layouts, with their quirks. Each function fills a folder."""

import json
import unicodedata
import zlib
from xml.sax.saxutils import escape

from helpers import noise, talk, write_audio, write_files
from isogloss.corpora.invented import write_invented_speech as say

WORDS = {"two": "t uw", "me": "m iy", "team": "t iy m", "moo": "m uw", "eat": "iy t"}
SYLLABLES = {"가": "k ɐ", "괘": "k w e", "너": "n ʌ", "미": "m i"}


def sentence(vocabulary, number):
    """Another one for each number."""
    return [list(vocabulary)[number // len(vocabulary) ** place % len(vocabulary)] for place in range(3)]


def speech_accent_archive(corpus):
    rows = "".join(
        f"{n},{language}{n},{language},male,usa,FALSE,,\r\n" for language in ("english", "thai") for n in range(10)
    )
    header = "age,filename,native_language,sex,country,file_missing?,,\r\n"
    write_files(corpus, {"speakers_all.csv": header + rows, "reading-passage.txt": "Please call me."})
    for row in rows.split():
        say(corpus / "recordings" / f"{row.split(',')[1]}.mp3")


def timit(corpus):
    for number in range(36):
        split, speaker = "TEST" if number >= 24 else "TRAIN", number // 3
        folder, words = (
            corpus / split / f"DR{1 + 6 * (speaker % 2)}" / f"FAA{'ABCDEFGHIJKL'[speaker]}0",
            sentence(WORDS, number),
        )
        phones = ["h#", *" ".join(map(WORDS.get, words)).split()]
        labels = "".join(f"{1600 * n} {1600 * (n + 1)} {phone}\n" for n, phone in enumerate(phones))
        write_files(folder, {f"SX{number}.PHN": labels, f"SX{number}.TXT": f"0 9 {' '.join(words)}.\n"})
        say(folder / f"SX{number}.WAV", " ".join(words) + ", then we left")
    write_files(corpus / "DOC", {"TIMITDIC.TXT": "".join(f"{word}  /{phones}/\n" for word, phones in WORDS.items())})


def zeroth_korean(corpus):
    for speaker in range(10):
        folder = corpus / "train_data_01" / "003" / f"1{speaker:02d}"
        texts = {f"{folder.name}_003_{n:04d}": " ".join(sentence(SYLLABLES, 3 * speaker + n)) for n in range(3)}
        write_files(folder, {f"{folder.name}_003.trans.txt": "".join(f"{u} {text}\n" for u, text in texts.items())})
        for name in texts:
            write_audio(folder / f"{name}.flac", talk(2, zlib.crc32(name.encode())))
    write_files(corpus, {"words.dict": "".join(f"{word}\t{phones}\n" for word, phones in SYLLABLES.items())})


def openslr83(corpus):
    index = ""
    for accent, folder in {"wef": "welsh_english_female", "irm": "irish_english_male"}.items():
        for speaker in range(4):
            say(corpus / folder / f"{accent}_0{speaker}484_0123.wav", rate=48_000)
            index += f'EN{speaker}, {accent}_0{speaker}484_0123, Well, "no," she said\n'
    write_files(corpus, {"line_index_all.csv": index})


def common_voice(corpus):
    locale, india = corpus / "cv-corpus-17.0-2024-03-15" / "en", "India and South Asia (India, Pakistan, Sri Lanka)"
    accents = [india, "Scottish English"] * 20 + ["", f"Scottish English,{india}", "Mine alone"]
    rows = ["client_id\tpath\tsentence_id\tsentence\tage\tgender\taccents\tvariant\tlocale\tsegment"]
    for number, accent in enumerate(accents):
        client, clip = f"{number:02x}".ljust(128, "0"), f"common_voice_en_{number}.mp3"
        rows.append(f'{client}\t{clip}\tx\t"Go, he said\t\tmale_masculine\t{accent}\t\ten\t')
        write_audio(locale / "clips" / f"common_voice_en_{number}.mp3", talk(0.6, number, 32_000), 32_000)
    write_files(locale, {"validated.tsv": "\n".join(rows)})


def aihub_dialect(corpus):
    texts = ["(가꼬)/(가지고) 왔다 {laughing}", "&name1&이 (())", "네", "네"]
    for code, region in {"DK": "경상도", "DJ": unicodedata.normalize("NFD", "전라도")}.items():
        for number in range(3):
            turns = [
                {"id": n, "dialect_form": text, "speaker_id": ["1", "2", "1", None][n], "start": n, "end": n + 0.9}
                for n, text in enumerate(texts)
            ]
            label = {"speaker": [{"id": 1, "sex": "여성"}, {"id": 2, "sex": "남성"}], "utterance": turns}
            folder = write_files(corpus / region / "Training" / "[라벨]", {})
            encoded = json.dumps(label, ensure_ascii=False).encode("utf-16" if number else "utf-8-sig")
            (folder / f"{code}SR{number}.json").write_bytes(encoded)
            write_audio(folder.with_name("[원천]") / f"{code}SR{number}.wav", talk(4, number + 10 * ord(code[1])))
    write_audio(corpus / "경상도" / "DKSR9.wav", noise(1))


def adi17(corpus):
    for split, videos in {"train": 8, "dev": 2, "test": 2}.items():
        segments, labels = "", ""
        for number in range(videos):
            video, dialect = f"-a_{split}{number}", ("EGY", "MOR")[number % 2]
            labels += f"{video} {dialect}\n"
            segments += "".join(f"{video}_000{n}00-000{n}90 {video} {n}.00 {n}.90\n" for n in range(2))
            # The organisers cut dev and test into segments.
            for name in [video] if split == "train" else [f"{video}_000{n}00-000{n}90" for n in range(2)]:
                write_audio(corpus / "wav" / dialect / f"{name}.wav", noise(2 if name == video else 0.9, number))
        gone = "gone_000000-000090 gone 0.00 0.90\n"
        write_files(corpus / "data" / split, {"segments": segments + gone, "utt2lang": labels + "gone EGY\n"})


def pangloss(corpus):
    varieties = [
        ("nru", "Na", "China, Yongning county"),
        ("nru", "Lataddi Narua", "near Yongning"),
        ("nru", "Lazé", "Muli"),
        ("svm", "Na-našu", "Italie, Montemitro"),
        ("svm", "Na-našu", "San Felice del Molise"),
        ("lzz", "Laze", "Turquie"),
    ]
    catalogue = ""
    for number, (code, subject, place) in enumerate(varieties * 3):
        about = (
            f'<dc:subject olac:code="{code}">{escape(subject)}</dc:subject><dcterms:spatial>{place}</dcterms:spatial>'
        )
        about += f'<dc:contributor olac:code="speaker">Speaker {number % len(varieties)}</dc:contributor>'
        catalogue += (
            f"<record><header><identifier>oai:crdo.vjf.cnrs.fr:crdo-{number}_SOUND</identifier></header><metadata>"
            f"<olac:olac>{about}<dc:format>audio/x-wav</dc:format><dc:identifier>ark:/87895/1.5-{number}</dc:identifier>"
            f"<dc:identifier>https://example.org/data/T{number}.wav</dc:identifier></olac:olac></metadata></record>"
        )
        write_audio(corpus / "audio" / f"T{number}.wav", talk(11, number, 8000)[:, None] * [1, 0], 8000)
    spaces = {"dc": "http://purl.org/dc/elements/1.1/", "dcterms": "http://purl.org/dc/terms/"}
    spaces["olac"] = "http://www.language-archives.org/OLAC/1.1/"
    declared = " ".join(f'xmlns:{name}="{address}"' for name, address in spaces.items())
    declared += ' xmlns="http://www.openarchives.org/OAI/2.0/"'
    answer = f"<OAI-PMH {declared}><ListRecords>{catalogue}</ListRecords></OAI-PMH>"
    write_files(corpus, {"catalogue.xml": answer, "T0.xml": "<WORDLIST/>"})

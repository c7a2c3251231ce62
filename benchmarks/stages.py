"""Every stage through `isogloss run`, and the other commands, on a synthetic corpus and on one ten times its size.

Where a short script or one of Kaldi's programs does the core of the same job, it is timed on the same files.
"""

import shlex
import sys
import tempfile
from pathlib import Path

import soundfile

from isogloss.data.datadir import DataDir
from isogloss.phones.mfa import programs
from timing import Cost, machine, time_command, time_program, time_script, verdict

# Training is cut short, since its cost is set by the number of steps rather than by the corpus.
SETTINGS = (
    *("download.voices=8", "download.standard_voices=8", "download.standard_sentences=16", "recognizer.batch_size=2"),
    *("recognizer.head_learning_rate=0.003", "fhvae.epochs=2", "fhvae.steps=20"),
    *("did.network.epochs=2", "did.network.steps=20"),
)
STAGES = (
    *("download", "data", "embed", "landscape", "g2p", "train_recognizer", "recognize", "mismatch", "align", "probe"),
    *("features", "fhvae", "train_did", "score_did", "report"),
)
READY, WITH_READY = "facebook/wav2vec2-base-960h", "6 recognize, a ready model"
REPEAT = "the slowest command of a log, repeated"
PER_UTTERANCE = ("2 embed", "6 recognize", "10 features", "11 fhvae")


def measure(work: Path, sentences: int) -> tuple[dict[str, Cost], dict[str, Cost]]:
    """isogloss's costs, and its peers'."""
    options = [word for setting in (*SETTINGS, f"download.sentences={sentences}") for word in ("--set", setting)]
    run = "run", "--workdir", work, "--encoder", "whisper-tiny", *options
    found = {
        f"{n} {name}": time_command(*run, "--stage", str(n), "--stop-stage", str(n)) for n, name in enumerate(STAGES)
    }
    audio, did = next(work.glob("downloads/wav/*.wav")), work / "exp" / "did"
    commands = {
        "an unchanged rerun": run,
        "--help": ["--help"],
        "identify, landscape": ["identify", work / "exp/landscape/model", audio],
        "identify, z1": ["identify", did / "rich/z1/model", audio],
        "score": ["score", did / "rich/fusion/scores", did / "test/utt2lang"],
    }
    found |= {name: time_command(*words) for name, words in commands.items()}
    heads = [log.read_text().partition("\n")[0][2:] for log in work.glob("exp/log/*.log")]
    repeats = (time_program("env", "-C", work, *shlex.split(head)) for head in heads)
    found[REPEAT] = max(repeats, key=lambda cost: cost.seconds)
    data, store = work / "data" / "all", work / "dump" / "embed"
    one = DataDir({"wav.scp": {"one": str(audio)}, "utt2dur": {"one": str(soundfile.info(audio).duration)}})
    one.write(work / "one")
    embedding = work / "peer", "openai/whisper-tiny", "cpu", "float32"
    peers = {
        "1 data": time_program(programs() / "wav-to-duration", f"scp:{data}/wav.scp", f"ark,t:{work}/durations"),
        "2 embed": time_script("embed", store, *embedding),
        "3 landscape": time_script("landscape", data, store),
        "identify, landscape": time_script("embed", work / "one", *embedding),
        "score": time_script("score", *commands["score"][1:]),
    }
    ready = *run, "--set", f"recognize.model={READY}", "--analyses", "mismatch"
    time_command(*ready, "--stage", "4", "--stop-stage", "5")
    found[WITH_READY] = time_command(*ready, "--stage", "6", "--stop-stage", "6")
    sets = (work / "exp" / "g2p" / name for name in ("test", "analysis"))
    return found, peers | {WITH_READY: time_script("recognize", READY, work / "peer.text", *sets)}


def main() -> bool:
    with tempfile.TemporaryDirectory() as folder:
        (small, few), (large, many) = (measure(Path(folder, str(sentences)), sentences) for sentences in (1, 10))
    print(machine(), "| | small | ten times | peer, small | peer, ten times |", "|---|--:|--:|--:|--:|", sep="\n")
    for name in small:
        print("", name, small[name], large[name], few.get(name, ""), many.get(name, ""), "", sep=" | ")
    targets = {
        "the largest growth in time": (max(large[name].seconds / small[name].seconds for name in small), 11),
        "that of per-utterance stages' memory": (
            max(large[name].gigabytes / small[name].gigabytes for name in PER_UTTERANCE),
            1.2,
        ),
        "seconds for --help": (large["--help"].seconds, 0.5),
        "seconds to find a stamp current": (large[REPEAT].seconds, 0.5),
        "seconds to identify one file": (max(large[name].seconds for name in large if name.startswith("identify")), 5),
    }
    met = [verdict(name, *figures, at_most=True) for name, figures in targets.items()]
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())

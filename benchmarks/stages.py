"""Every stage through `isogloss run`, and the other commands, on a synthetic corpus and on one ten times its size."""

import sys
import tempfile
from pathlib import Path

from isogloss.pipeline.stages import STAGES
from timing import machine, time_command, verdict

# Training is cut short, since its cost is set by the number of steps rather than by the corpus.
SETTINGS = (
    *("download.voices=8", "download.standard_voices=8", "download.standard_sentences=16", "recognizer.batch_size=2"),
    *("recognizer.head_learning_rate=0.003", "fhvae.epochs=2", "fhvae.steps=20"),
    *("did.network.epochs=2", "did.network.steps=20"),
)
PER_UTTERANCE = ("2 embed", "6 recognize", "10 features", "11 fhvae")


def measure(work: Path, sentences: int) -> dict[str, tuple[float, float]]:
    options = [word for setting in (*SETTINGS, f"download.sentences={sentences}") for word in ("--set", setting)]
    run = "run", "--workdir", work, "--encoder", "whisper-tiny", *options
    names = {stage.number: "fhvae" if stage.number == 11 else stage.name for stage in STAGES.values()}
    found = {f"{n} {name}": time_command(*run, "--stage", str(n), "--stop-stage", str(n)) for n, name in names.items()}
    audio, did = next(work.glob("downloads/wav/*.wav")), work / "exp" / "did"
    commands = {
        "an unchanged rerun": run,
        "--help": ["--help"],
        "identify, landscape": ["identify", work / "exp/landscape/model", audio],
        "identify, z1": ["identify", did / "rich/z1/model", audio],
        "score": ["score", did / "rich/fusion/scores", did / "test/utt2lang"],
    }
    return found | {name: time_command(*words) for name, words in commands.items()}


def main() -> bool:
    with tempfile.TemporaryDirectory() as folder:
        small, large = (measure(Path(folder, str(sentences)), sentences) for sentences in (1, 10))
    print(machine(), "| | seconds | at ten times | GB | at ten times |", "|---|--:|--:|--:|--:|", sep="\n")
    for name in small:
        print(f"| {name} | {small[name][0]:.1f} | {large[name][0]:.1f} | {small[name][1]:.2f} | {large[name][1]:.2f} |")
    targets = {
        "the largest growth in time": (max(large[name][0] / small[name][0] for name in small), 11),
        "that of per-utterance stages' memory": (max(large[name][1] / small[name][1] for name in PER_UTTERANCE), 1.2),
        "seconds for --help": (large["--help"][0], 0.5),
        "seconds to identify one file": (max(large[name][0] for name in large if name.startswith("identify")), 5),
    }
    met = [verdict(name, *figures, at_most=True) for name, figures in targets.items()]
    return all(met)


if __name__ == "__main__":
    sys.exit(not main())

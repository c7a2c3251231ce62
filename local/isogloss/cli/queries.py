"""The commands that print an answer, and write no folder."""

import json
from argparse import Namespace
from pathlib import Path

from isogloss.cli.arguments import Commands, add_command
from isogloss.steps.arguments import whole_number


def add_commands(commands: Commands) -> None:
    for add in (_add_identify, _add_score, _add_compare):
        add(commands)


def _add_identify(commands: Commands) -> None:
    parser = add_command(commands, "identify", _identify)
    parser.add_argument(
        "model", type=Path, metavar="MODEL", help="such as exp/landscape/model or exp/did/rich/z1/model"
    )
    parser.add_argument("audio", nargs="+", metavar="AUDIO")
    parser.add_argument("--encoder", metavar="NAME|DIR", help="where the model's encoder is now, if it has moved")
    parser.add_argument("--equal-priors", action="store_true", help="ignore how common each variety was in training")
    parser.add_argument("--ngpu", type=whole_number(0, 1), default=0, help="1 runs on a GPU")


def _identify(options: Namespace) -> None:
    """Print path, variety and probability for each audio file."""
    from isogloss.api import identify_each, unusable
    from isogloss.errors import raise_problems

    failures = []
    answers = identify_each(options.model, options.audio, options.equal_priors, options.encoder, bool(options.ngpu))
    for path, answer in zip(options.audio, answers, strict=True):
        if isinstance(answer, str):
            failures.append(unusable(path, answer))
        else:
            variety = max(answer, key=answer.__getitem__)
            print(f"{path}\t{variety}\t{answer[variety]:.4f}", flush=True)
    raise_problems(failures)


def _add_score(commands: Commands) -> None:
    parser = add_command(commands, "score", _score)
    about = "a header of class names, then `utterance scores...`; or `class utterance score`"
    parser.add_argument("scores", type=Path, metavar="SCORES", help=about)
    parser.add_argument("utt2lang", type=Path, metavar="UTT2LANG")
    parser.add_argument("--against", type=Path, metavar="SCORES", help="another system's, for a paired test")
    about = "set thresholds on the scores themselves, as Kaldi does, and not on their likelihood ratios"
    parser.add_argument("--as-given", action="store_true", help=about)
    parser.add_argument("--json", action="store_true", help="also gives the confusion matrix and the DET curve")


def _score(options: Namespace) -> None:
    """Print the accuracy, pooled EER, and minimum and actual Cavg of a dialect identifier's scores, in per cent."""
    from isogloss.did.results import figures_of
    from isogloss.did.scoring import score_file
    from isogloss.stats.intervals import with_interval

    found = score_file(options.scores, options.utt2lang, options.against, options.as_given)

    def line(name: str, value: float, low: float | None = None, high: float | None = None) -> str:
        return "\t".join([name, *with_interval({"value": value, "low": low, "high": high}, ".2f").split(" ", 1)])

    values: dict[str, float] = {name: found[name] for name in ("accuracy", "eer", "min_cavg", "actual_cavg")}
    lines = [line(name, values[name], *ends or ()) for name, ends in found["intervals"].items()]
    for duration, part in found["by_duration"].items():
        lines += [line(f"{name}, {duration}", **one) for name, one in figures_of(part).items()]
    if paired := found["against"]:
        name = f"accuracy less the other's, p = {paired['p']:.2g}"
        lines.append(line(name, paired["value"], paired["low"], paired["high"]))
    if not found["intervals"]["accuracy"]:
        lines.append("Per cent. One speaker gives no interval.")
    elif found["resampled"] == "speakers":
        lines.append("Per cent, with 95% intervals over speakers.")
    else:
        lines.append("Per cent, with 95% intervals if all utterances are of different speakers. If not, add a utt2spk.")
    lines.append(f"The EER and the minimum Cavg are of {found['thresholded']}.")
    print(json.dumps(found) if options.json else "\n".join(lines))


def _add_compare(commands: Commands) -> None:
    parser = add_command(commands, "compare", _compare)
    parser.add_argument("runs", type=Path, nargs="+", metavar="WORKDIR")
    parser.add_argument("--tsv", type=Path, metavar="FILE", help="also write the table for a spreadsheet")


def _compare(options: Namespace) -> None:
    """Print several runs' headline figures side by side, and then the settings in which they differ."""
    from isogloss.data.sheets import write_sheet
    from isogloss.report.comparison import compare
    from isogloss.report.markdown import to_markdown

    table = compare(options.runs)
    if options.tsv:
        write_sheet(options.tsv, table.header, table.rows)
    print(to_markdown("Runs compared", [table]), end="")

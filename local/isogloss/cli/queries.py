"""The commands that print an answer, and write no folder."""

import json
from argparse import Namespace
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING

from isogloss.cli.arguments import Commands, add_command
from isogloss.steps.arguments import whole_number

if TYPE_CHECKING:
    from isogloss.api import Answer


def add_commands(commands: Commands) -> None:
    for add in (_add_identify, _add_score, _add_compare):
        add(commands)


def _add_identify(commands: Commands) -> None:
    parser = add_command(commands, "identify", _identify)
    parser.add_argument(
        "model", type=Path, metavar="MODEL", help="such as exp/landscape/model or exp/did/rich/z1/model"
    )
    parser.add_argument("audio", nargs="+", metavar="AUDIO|DATA", help="audio files, or one data dir")
    parser.add_argument("--per-speaker", action="store_true", help="one answer from all of a speaker's utterances")
    parser.add_argument("--json", action="store_true", help="also gives the probability of every variety")
    parser.add_argument("--encoder", metavar="NAME|DIR", help="where the model's encoder is now, if it has moved")
    parser.add_argument("--equal-priors", action="store_true", help="ignore how common each variety was in training")
    parser.add_argument("--ngpu", type=whole_number(0, 1), default=0, help="1 runs on a GPU")


def _identify(options: Namespace) -> None:
    """Print the variety of each file, utterance or speaker, with its probability; or `unknown`, 0 and the reason."""
    from isogloss.api import unusable
    from isogloss.errors import raise_problems

    failures, records = [], []
    for name, answer in _answers(options):
        if isinstance(answer, str):
            failures.append(unusable(name, answer))
        elif options.json:
            known = None if answer.reason else answer
            record = {"name": name, "variety": answer.variety, "probability": known and known[answer.variety]}
            records.append(record | {"reason": answer.reason, "probabilities": known})
        elif answer.reason:
            print(f"{name}\t{answer.variety}\t{0:.4f}\t{answer.reason}", flush=True)
        else:
            print(f"{name}\t{answer.variety}\t{answer[answer.variety]:.4f}", flush=True)
    if options.json:
        print(json.dumps(records))
    raise_problems(failures)


def _answers(options: Namespace) -> Iterable[tuple[str, Answer | str]]:
    from isogloss.api import identify_data, identify_each
    from isogloss.errors import IsoglossError

    how = options.equal_priors, options.encoder, bool(options.ngpu)
    if len(options.audio) == 1 and Path(options.audio[0]).is_dir():
        return identify_data(options.model, options.audio[0], options.per_speaker, *how)
    if options.per_speaker:
        raise IsoglossError("--per-speaker needs to know the speakers. Give one data dir with wav.scp and utt2spk.")
    return zip(options.audio, identify_each(options.model, options.audio, *how), strict=True)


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

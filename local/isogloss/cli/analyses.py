"""The commands that do one analysis, or one part of it, outside any recipe."""

import json
from argparse import Namespace
from pathlib import Path

from isogloss.cli.arguments import Commands, add_command, whole_number


def add_commands(commands: Commands) -> None:
    for add in (_add_embed, _add_identify, _add_mismatch, _add_probe, _add_score, _add_compare):
        add(commands)


def _add_embed(commands: Commands) -> None:
    parser = add_command(commands, "embed", _embed)
    parser.add_argument("data", type=Path, metavar="DATA", help="a Kaldi data dir; it needs only wav.scp")
    parser.add_argument("out", type=Path, metavar="OUT")
    parser.add_argument("--encoder", metavar="NAME|DIR", help="a short name, a hub id or a folder")
    parser.add_argument("--layers", metavar="6,8|last|all", help="layer N is transformers' hidden_states[N]")
    parser.add_argument("--pooling", metavar="mean,max,std,neurons,lid")
    parser.add_argument("--precision", metavar="auto|fp32|bf16|int8")
    parser.add_argument("--max-failed", "--max_failed", metavar="SHARE", help="the share of utterances that may fail")
    parser.add_argument("--ngpu", type=whole_number(0, 1), default=0, help="1 runs on a GPU")
    parser.epilog = "The defaults are those of conf/embed.yaml."


def _embed(options: Namespace) -> None:
    """Embed each utterance into OUT/layer8_mean.{ark,scp} and so on."""
    from isogloss.pipeline.conf import Conf
    from isogloss.pipeline.standalone import embed_utterances

    conf = Conf()
    for name in ("encoder", "layers", "pooling", "precision", "max_failed"):
        if (value := getattr(options, name)) is not None:
            conf.set(f"embed.{name}", value, f"--{name.replace('_', '-')}")
    embed_utterances(options.data, options.out, conf.resolve().embed, options.ngpu)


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


def _add_mismatch(commands: Commands) -> None:
    parser = add_command(commands, "mismatch", _mismatch)
    parser.add_argument("data", type=Path, metavar="DATA", help="a Kaldi data dir; it needs only utt2spk and utt2lang")
    parser.add_argument("canonical", type=Path, metavar="CANONICAL", help="`utterance IPA phones`; | may part words")
    parser.add_argument("recognized", type=Path, metavar="RECOGNIZED", help="`utterance IPA phones`")
    parser.add_argument("out", type=Path, metavar="OUT")
    parser.add_argument("--reference", required=True, metavar="VARIETY", help="what the others are compared with")
    parser.add_argument("--ctm", type=Path, help="the recognised phones with times, for the examples and TextGrids")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="such as mismatch.min_excess=0")
    parser.epilog = "The defaults are those of conf/mismatch.yaml."


def _mismatch(options: Namespace) -> None:
    """Find the sound changes that mark each variety, and write OUT/findings.tsv."""
    from isogloss.pipeline.conf import Conf
    from isogloss.pipeline.standalone import compare_transcriptions

    conf = Conf(options.set)
    conf.set("mismatch.reference", options.reference, "--reference")
    files = options.data, options.canonical, options.recognized, options.ctm, options.out
    compare_transcriptions(*files, conf.resolve().mismatch)


def _add_probe(commands: Commands) -> None:
    parser = add_command(commands, "probe", _probe)
    parser.add_argument(
        "data", type=Path, metavar="DATA", help="utt2spk and utt2lang, with any phones in `phones` or `text`"
    )
    parser.add_argument("embeddings", type=Path, metavar="EMBEDDINGS.scp", help="one vector for each utterance of DATA")
    parser.add_argument("out", type=Path, metavar="OUT")
    parser.add_argument("--set", action="append", default=[], metavar="KEY=VALUE", help="such as probe.search=exact")
    parser.epilog = "The defaults are those of conf/probe.yaml."


def _probe(options: Namespace) -> None:
    """Probe vectors for phones, articulatory classes, varieties and speakers with their nearest neighbours."""
    from isogloss.pipeline.conf import Conf
    from isogloss.pipeline.standalone import probe_vectors

    settings = Conf(options.set).resolve()
    probe_vectors(options.data, options.embeddings, options.out, settings.probe, settings.seed)


def _add_score(commands: Commands) -> None:
    parser = add_command(commands, "score", _score)
    about = "a header of class names, then `utterance scores...`; or `class utterance score`"
    parser.add_argument("scores", type=Path, metavar="SCORES", help=about)
    parser.add_argument("utt2lang", type=Path, metavar="UTT2LANG")
    parser.add_argument("--against", type=Path, metavar="SCORES", help="another system's, for a paired test")
    parser.add_argument("--json", action="store_true", help="also gives the confusion matrix and the DET curve")


def _score(options: Namespace) -> None:
    """Print the accuracy, pooled EER, and minimum and actual Cavg of a dialect identifier's scores, in per cent."""
    from isogloss.did.scoring import score_file

    found = score_file(options.scores, options.utt2lang, options.against)
    lines = [f"{name}\t{found[name]:.2f}\t[{low:.2f}, {high:.2f}]" for name, (low, high) in found["intervals"].items()]
    figure = "{0}\t{value:.2f}\t[{low:.2f}, {high:.2f}]"
    for duration, own in found["by_duration"].items():
        lines += [figure.format(f"{name}, {duration}", **own[name]) for name in found["intervals"]]
    if paired := found["against"]:
        lines.append(figure.format(f"accuracy less the other's, p = {paired['p']:.2g}", **paired))
    note = f"Per cent, with 95% intervals from resampling {found['resampled']}."
    print(json.dumps(found) if options.json else "\n".join([*lines, note]))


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

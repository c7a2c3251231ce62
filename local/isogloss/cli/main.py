"""The `isogloss` command. Handlers import what they need when called, so that --help answers at once."""

import os
import sys
from argparse import REMAINDER, ArgumentParser, Namespace
from pathlib import Path
from typing import NoReturn

from isogloss import ROOT, __version__
from isogloss.cli import data_dirs, steps
from isogloss.cli.arguments import Commands, add_command, whole_number
from isogloss.errors import run_command


def main() -> NoReturn:
    # The pipeline parses its own options, in Kaldi's way.
    if sys.argv[1:2] == ["run"]:
        run_command(lambda: _run(sys.argv[2:]))
    options = _parser().parse_args()
    run_command(lambda: options.handler(options))


def _parser() -> ArgumentParser:
    parser = ArgumentParser(prog="isogloss", description="Kaldi-style recipes for dialect speech.")
    parser.add_argument("--version", action="version", version=f"isogloss {__version__}")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")
    commands.add_parser("run", help="Run a recipe in the current folder, with the options of ./run.sh.")
    _add_embed(commands)
    _add_identify(commands)
    _add_mismatch(commands)
    _add_probe(commands)
    add_command(commands, "install-mfa", _install_mfa)
    data_dirs.add_commands(commands)
    _add_launch(commands)
    steps.add_commands(commands)
    return parser


def _run(arguments: list[str]) -> None:
    script = ROOT / "utils" / "pipeline.sh"
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ.get('PATH', os.defpath)}"
    environment = {name: value for name, value in os.environ.items() if name != "ISOGLOSS_ROOT"}
    os.execvpe("bash", ["bash", str(script), *arguments], environment | {"PATH": path, "ISOGLOSS_WORKDIR": os.getcwd()})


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
    parser.add_argument("model", type=Path, metavar="MODEL", help="such as exp/landscape/model")
    parser.add_argument("audio", nargs="+", metavar="AUDIO")
    parser.add_argument("--encoder", metavar="NAME|DIR", help="where the model's encoder is now, if it has moved")
    parser.add_argument("--equal-priors", action="store_true", help="ignore how common each variety was in training")
    parser.add_argument("--ngpu", type=whole_number(0, 1), default=0, help="1 runs on a GPU")


def _identify(options: Namespace) -> None:
    """Print path, variety and probability for each audio file."""
    from isogloss.errors import raise_problems
    from isogloss.landscape.identify import Identifier

    failures = []
    answers = Identifier(options.model, options.encoder, options.ngpu, options.equal_priors).identify(
        map(Path, options.audio)
    )
    for path, answer in zip(options.audio, answers, strict=True):
        if isinstance(answer, str):
            failures.append(f"{path}: {answer}. Repair or replace the file.")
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


def _install_mfa(_options: Namespace) -> None:
    """Install the Montreal Forced Aligner ahead of need, and print the folder of its programs and Kaldi's."""
    from isogloss.phones.mfa import programs

    print(programs())


def _add_launch(commands: Commands) -> None:
    parser = add_command(commands, "launch", _launch)
    parser.add_argument("--max-jobs-run", type=whole_number(1), metavar="N")
    parser.add_argument("--gpu", "--mem", "--num-threads", "--config", metavar="X", help="for schedulers; ignored here")
    parser.add_argument("words", nargs=REMAINDER, metavar="[JOB=1:N] LOG COMMAND")


def _launch(options: Namespace) -> None:
    """Run jobs on this machine with a log each, as Kaldi's run.pl does."""
    from isogloss.pipeline.launch import launch

    launch(options.words, options.max_jobs_run)

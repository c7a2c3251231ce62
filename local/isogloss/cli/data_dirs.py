"""`isogloss data`: Kaldi's data dir tools, with Kaldi's flags. The scripts in utils/ are fronts on these."""

from argparse import Namespace
from pathlib import Path

from isogloss.cli.arguments import Commands, add_command
from isogloss.errors import IsoglossError
from isogloss.steps.arguments import whole_number


def add_commands(commands: Commands) -> None:
    about = "Validate, fix, split, subset or combine Kaldi data dirs."
    tools = commands.add_parser("data", help=about, description=about).add_subparsers(required=True, metavar="TOOL")

    parser = add_command(tools, "validate", _validate)
    for flag in ("no-feats", "no-text", "no-wav", "no-spk-sort", "non-print"):
        parser.add_argument(f"--{flag}", action="store_true")
    parser.add_argument("dir", type=Path, metavar="DIR")

    parser = add_command(tools, "fix", _fix)
    for kind in ("utt", "spk"):
        parser.add_argument(f"--{kind}_extra_files", f"--{kind}-extra-files", default="", metavar='"A B"')
    parser.add_argument("dir", type=Path, metavar="DIR")

    parser = add_command(tools, "split", _split)
    parser.add_argument("--per-utt", action="store_true", help="a speaker may fall in several parts")
    parser.add_argument("dir", type=Path, metavar="DIR")
    parser.add_argument("parts", type=whole_number(1), metavar="N")

    parser = add_command(tools, "subset", _subset)
    ways = parser.add_mutually_exclusive_group()
    for way in ("speakers", "shortest", "first", "last", "per-spk"):
        ways.add_argument(f"--{way}", dest="way", action="store_const", const=way, default="spread")
    for kind in ("spk", "utt"):
        ways.add_argument(f"--{kind}-list", type=Path, metavar="FILE", help="takes the place of N")
    parser.add_argument("source", type=Path, metavar="SRC")
    parser.add_argument("count", type=whole_number(1), nargs="?", metavar="N")
    parser.add_argument("destination", type=Path, metavar="DEST")

    parser = add_command(tools, "combine", _combine)
    parser.add_argument("--extra-files", "--extra_files", default="", metavar='"A B"')
    parser.add_argument("--skip-fix", "--skip_fix", choices=("true", "false"), default="false")
    parser.add_argument("destination", type=Path, metavar="DEST")
    parser.add_argument("sources", type=Path, nargs="+", metavar="SRC")


def _validate(options: Namespace) -> None:
    """Check that a data dir is sound, and that Kaldi's programs can read it. Audio is not opened."""
    from isogloss.data.tools import validate

    waived = {"feats.scp": options.no_feats, "text": options.no_text, "wav.scp": options.no_wav}
    needed = [name for name, is_waived in waived.items() if not is_waived]
    validate(options.dir, needed, speaker_order=not options.no_spk_sort, printable=not options.non_print)


def _fix(options: Namespace) -> None:
    """Sort a data dir and keep the utterances that every file has. The old files go to .backup/."""
    from isogloss.data.tools import fix

    fix(options.dir, options.utt_extra_files.split(), options.spk_extra_files.split())


def _split(options: Namespace) -> None:
    """Split a data dir into DIR/splitN/1 to N, keeping speakers whole."""
    from isogloss.data.tools import split_dir

    split_dir(options.dir, options.parts, whole_speakers=not options.per_utt)


def _subset(options: Namespace) -> None:
    """Copy N utterances, or those listed, to a new data dir."""
    from isogloss.data.tools import subset_by_count, subset_by_list

    listing = options.spk_list or options.utt_list
    if bool(listing) == bool(options.count):
        raise IsoglossError("give either SRC N DEST, or --spk-list or --utt-list with SRC DEST.")
    if listing:
        subset_by_list(options.source, listing, bool(options.spk_list), options.destination)
    else:
        subset_by_count(options.source, options.count, options.way, options.destination)


def _combine(options: Namespace) -> None:
    """Join data dirs. A file that any of them lacks is left out."""
    from isogloss.data.tools import combine_dirs

    combine_dirs(options.destination, options.sources, options.extra_files.split(), options.skip_fix == "false")

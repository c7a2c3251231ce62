"""A run's options and settings, resolved once and stored for its jobs in exp/run.json."""

from argparse import Namespace
from operator import attrgetter
from pathlib import Path

from pydantic import Field

from isogloss import ROOT
from isogloss.errors import IsoglossError
from isogloss.pipeline.conf import Conf, Settings
from isogloss.runtime.machine import Hardware
from isogloss.runtime.text import read_json, write_json
from isogloss.settings import Section

RUN_FILE = Path("exp/run.json")
_ENCODERS = ("embed.encoder", "recognizer.encoder", "quinphones.encoder")
_MAY_BE_PATHS = (
    *(*_ENCODERS, "g2p.dictionary", "g2p.model", "g2p.phone_map"),
    *("recognize.model", "recognize.phone_map", "recognize.scoring_map", "align.mfa_model", "probe.questions"),
    *("align.phone_maps", "quinphones.map_encoders"),
)
# These mean what they say, even beside a file of that name.
_KEYWORDS = ("corpus", "train", "cmudict")


class Run(Section):
    format_version: int = 1
    recipe: Path
    workdir: Path
    corpus: Path | None
    standard_corpus: Path | None
    first_stage: int
    last_stage: int
    jobs: int
    gpus: int
    nodes: int = 1
    hardware: Hardware = Field(default=Hardware(), exclude=True)
    """Of the job that has loaded this."""
    settings: Settings
    overridden: list[str]
    """The settings named on the command line, such as embed.encoder."""

    @classmethod
    def load(cls) -> Run:
        """Jobs start in the workdir."""
        return cls.model_validate(read_json(RUN_FILE))

    def save(self) -> None:
        write_json(self.workdir / RUN_FILE, self.model_dump(mode="json"))

    @property
    def downloads(self) -> bool:
        return self.corpus is None and (self.recipe / "local" / "download.sh").exists()

    def corpus_folder(self) -> Path:
        """Raises if there is none."""
        if self.downloads:
            return self.workdir / "downloads"
        if self.corpus is None:
            problem = f"the recipe {self.recipe.name} cannot fetch its corpus. Give --corpus DIR."
            raise IsoglossError(f"{problem}\n{self.settings.access}".strip())
        if not self.corpus.is_dir():
            raise IsoglossError(f"the corpus {self.corpus} is not a folder. Correct --corpus.")
        return self.corpus


def resolve(options: Namespace) -> Run:
    """Writes nothing."""
    recipe = find_recipe(options.recipe)
    workdir = Path(options.workdir or recipe).expanduser().resolve()
    corpus, standard = (_corpus(options, name, workdir, recipe) for name in ("corpus", "standard_corpus"))
    if standard and not standard.is_dir():
        raise IsoglossError(f"the standard corpus {standard} is not a folder. Correct --standard-corpus.")
    if options.stage > options.stop_stage:
        raise IsoglossError(f"--stage {options.stage} comes after --stop-stage {options.stop_stage}. Swap them.")
    conf, overridden = Conf(), [f"{name}_folder" for name in ("corpus", "standard_corpus") if getattr(options, name)]
    if (recipe / "conf" / "default.yaml").exists():
        conf.add_file(recipe / "conf" / "default.yaml", defines_recipe=True)
    if options.conf:
        conf.add_file(_find_conf(options.conf, recipe))
    for assignment in options.set:
        conf.assign(assignment)
        overridden.append(assignment.partition("=")[0])
    for key, option in {"analyses": "analyses", **dict.fromkeys(_ENCODERS, "encoder")}.items():
        if value := getattr(options, option):
            conf.set(key, value, f"--{option}")
            overridden.append(key)
    if options.encoder:
        conf.set("quinphones.map_encoders", [], "--encoder")
    for key, value in zip(_MAY_BE_PATHS, attrgetter(*_MAY_BE_PATHS)(conf.resolve()), strict=True):
        conf.set(key, list(map(_absolute, value)) if isinstance(value, list) else value and _absolute(value), "")
    return Run(
        recipe=recipe,
        workdir=workdir,
        corpus=corpus,
        standard_corpus=standard,
        first_stage=options.stage,
        last_stage=options.stop_stage,
        jobs=max(options.nj, options.num_nodes * max(options.ngpu, 1)),
        nodes=options.num_nodes,
        gpus=options.ngpu,
        settings=conf.resolve(),
        overridden=overridden,
    )


def _absolute(name: str) -> str:
    """Jobs run in the workdir, where a relative path would mean something else."""
    path = Path(name).expanduser()
    return str(path.resolve()) if name not in _KEYWORDS and path.exists() else name


def find_recipe(name: str) -> Path:
    for folder in (ROOT / "egs" / name, Path(name).expanduser()):
        if (folder / "local" / "data.sh").exists():
            return folder.resolve()
    known = ", ".join(sorted(script.parents[1].name for script in ROOT.glob("egs/[a-z]*/local/data.sh")))
    raise IsoglossError(f"no recipe {name}. Give --recipe a folder with local/data.sh, or one of: {known}")


def _find_conf(name: str, recipe: Path) -> Path:
    for path in (Path(name).expanduser(), recipe / "conf" / f"{name}.yaml", recipe / name):
        if path.is_file():
            return path
    known = ", ".join(sorted(path.stem for path in recipe.glob("conf/*.yaml")))
    raise IsoglossError(f"no conf {name}. Give --conf a YAML file, or one of: {known}")


def _corpus(options: Namespace, name: str, workdir: Path, recipe: Path) -> Path | None:
    """The one given, or else the one that the recipe last used in this workdir."""
    last = read_json(workdir / RUN_FILE) if (workdir / RUN_FILE).exists() else {}
    if not (given := getattr(options, name) or (last.get("recipe") == str(recipe) and last.get(name))):
        return None
    corpus = Path(given).expanduser().resolve()
    if workdir.is_relative_to(corpus) or any(corpus.is_relative_to(workdir / own) for own in ("data", "exp")):
        raise IsoglossError(f"the run would write into the corpus {corpus}. Give another --workdir.")
    return corpus

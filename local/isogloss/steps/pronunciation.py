"""The inputs of the commands that turn words or speech into phones."""

from pathlib import Path

from isogloss.phones.maps import map_file
from isogloss.phones.settings import G2pSettings
from isogloss.steps.step import Step


def declare_dictionary(step: Step, corpus_lexicon: Path) -> G2pSettings:
    settings = step.setting("g2p", G2pSettings)
    step.inputs.file("dictionary", corpus_lexicon if settings.dictionary == "corpus" else settings.dictionary)
    step.inputs.file("g2p model", None if settings.model == "train" else settings.model)
    declare_maps(step, "g2p map", settings.phone_map)
    return settings


def declare_recognizer(step: Step, name: str) -> None:
    """A trained model names its encoder's exact weights, so its own files are enough."""
    if (folder := Path(name)).is_dir() or name.startswith(("/", ".")) or name.count("/") > 1:
        step.inputs.folder("recognizer", folder)
    else:
        step.inputs.encoder("recognizer", name)


def declare_maps(step: Step, role: str, *names: str | None) -> None:
    for number, name in enumerate(names):
        step.inputs.file(f"{role} {number}", name and map_file(name))

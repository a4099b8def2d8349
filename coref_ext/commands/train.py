"""`allennlp train`, with a default folder, and care for an earlier run."""

import argparse
import shutil
from pathlib import Path
from typing import Any

import torch
from allennlp.commands.subcommand import Subcommand
from allennlp.commands.train import Train, train_model_from_args
from allennlp.common import Params
from more_itertools import always_iterable, collapse

from coref_ext.archives.configs import files_named
from coref_ext.commands.common import as_coref_errors, option, users_mistakes
from coref_ext.compat.training import BEGUN
from coref_ext.errors import CorefError, unknown_name
from coref_ext.models.validation import ValidationScores
from coref_ext.predictors.loading import choose_device
from coref_ext.resources.data import find_source


@Subcommand.register("train", exist_ok=True)
class CorefTrain(Train):
    def add_subparser(self, parser: argparse._SubParsersAction) -> argparse.ArgumentParser:
        subparser = super().add_subparser(parser)
        folder = option(subparser, "serialization_dir")
        folder.required, folder.help = False, f"{folder.help} (default = runs/NAME, for NAME.jsonnet)"
        subparser.set_defaults(func=_train)
        return subparser


def _train(args: argparse.Namespace) -> None:
    with users_mistakes():
        folder = Path(args.serialization_dir or Path("runs", Path(args.param_path).stem))
        args.serialization_dir = str(folder)
        params = Params.from_file(args.param_path, args.overrides).as_dict(quiet=True)
        _check_early(params)
        data_files = _data_files(params)  # a missing path is refused here, before any worker starts
        if folder.is_dir() and any(folder.iterdir()) and not args.recover:
            if not args.force:
                raise CorefError(
                    f"{folder} holds an earlier run: resume it with --recover, choose another folder with -s, "
                    "or delete it with --force"
                )
            for path in [Path(args.param_path), *data_files, *map(Path, files_named(params).values())]:
                if path.resolve().is_relative_to(folder.resolve()):
                    raise CorefError(f"--force would delete {folder}, which holds the input {path}: choose another")
        is_new = not folder.exists()
        try:
            with as_coref_errors():
                train_model_from_args(args)
        except CorefError:
            # A run that never began must not stand in the way of the corrected one.
            if is_new and not (folder / BEGUN).exists() and not any(folder.glob("*.th")):
                shutil.rmtree(folder, ignore_errors=True)
            raise


def _type_of(section: object) -> object:
    return section.get("type") if isinstance(section, dict) else section


def _check_early(params: dict[str, Any]) -> None:
    """Mistakes that would otherwise show only in a worker, or after an epoch."""
    sections = {key: value for key, value in params.items() if isinstance(value, dict)}
    trainer, loader = sections.get("trainer", {}), sections.get("data_loader", {})
    if isinstance(device := trainer.get("cuda_device"), int):
        choose_device(device)
    for key, name in files_named(params).items():
        if name.startswith("coref://"):
            raise CorefError(f"{key} cannot be {name}: to start from a shipped model, give it as model.pretrained_file")
    if loader.get("window_words") and not params.get("validation_data_loader"):
        raise CorefError("give a validation_data_loader without window_words, or the model would be scored on windows")
    if _type_of(params.get("model")) == "coref_ext":
        known = [*ValidationScores().report(True, torch.device("cpu")), "loss"]
        for metric in always_iterable(trainer.get("validation_metric")):
            if (name := str(metric).lstrip("+-")) not in known:
                raise CorefError(unknown_name("validation_metric", name, known))


def _data_files(params: dict[str, Any]) -> list[Path]:
    """Other readers have their own ideas of a data path, so only what is plainly a file counts for them."""
    paths = [params.get(f"{split}_data_path") for split in ("train", "validation", "test")]
    named = [list(path.values()) if isinstance(path, dict) else path for path in paths]
    names = [name for name in collapse(named) if isinstance(name, str)]
    if _type_of(params.get("dataset_reader")) != "coref_ext":
        return list(map(Path, names))
    return [file for name in names for file in find_source(name).files]

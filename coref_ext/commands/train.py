"""`allennlp train`, with a default folder, and care for an earlier run."""

import argparse
import shutil
from contextlib import suppress
from pathlib import Path

from allennlp.commands.subcommand import Subcommand
from allennlp.commands.train import Train, train_model_from_args
from allennlp.common import Params
from allennlp.common.checks import ConfigurationError

from coref_ext.commands.common import option, users_mistakes
from coref_ext.errors import CorefError, InputError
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
        if isinstance(device := params.get("trainer", {}).get("cuda_device"), int):
            choose_device(device)
        if folder.is_dir() and any(folder.iterdir()) and not args.recover:
            if not args.force:
                raise CorefError(
                    f"{folder} holds an earlier run: resume it with --recover, choose another folder with -s, "
                    "or delete it with --force"
                )
            _refuse_to_delete_inputs(folder, args.param_path, params)
        is_new = not folder.exists()
        try:
            train_model_from_args(args)
        except (CorefError, ConfigurationError):
            # A run that never began must not stand in the way of the corrected one.
            if is_new and not any(folder.glob("*.th")):
                shutil.rmtree(folder, ignore_errors=True)
            raise


def _refuse_to_delete_inputs(folder: Path, config: str, params: dict) -> None:
    inputs = [Path(config)]
    for key in ("train_data_path", "validation_data_path", "test_data_path"):
        given = params.get(key)
        for name in given if isinstance(given, list) else [given]:
            if isinstance(name, str):
                with suppress(InputError):  # the reader says what is wrong with it
                    inputs += map(Path, find_source(name).files)
    for path in inputs:
        if path.resolve().is_relative_to(folder.resolve()):
            raise CorefError(f"--force would delete {folder}, which holds the input {path}: choose another folder")

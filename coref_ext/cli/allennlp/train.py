"""`allennlp train`, with a default folder, and care for an earlier run."""

import argparse
import json
from itertools import chain, product
from pathlib import Path
from typing import Any

import torch
from allennlp.commands.subcommand import Subcommand
from allennlp.commands.train import Train, train_model_from_args
from allennlp.common import Params
from allennlp.common.params import parse_overrides
from more_itertools import always_iterable, collapse

from coref_ext.cli.allennlp.mistakes import as_coref_errors
from coref_ext.cli.allennlp.options import add_device, option, quiet_command
from coref_ext.cli.allennlp.run_folder import claim, default_folder, run_folder
from coref_ext.common.devices import choose_device
from coref_ext.errors import CorefError, unknown_name
from coref_ext.models.validation import ValidationScores
from coref_ext.resources.data import find_source
from coref_ext.resources.shipped import OUR_NAME
from coref_ext.training.archives.configs import files_named


@Subcommand.register("train", exist_ok=True)
class CorefTrain(Train):
    """AllenNLP's command, which here checks the config and data before it starts."""

    def add_subparser(self, parser: argparse._SubParsersAction) -> argparse.ArgumentParser:
        """AllenNLP's options, with `-s` made optional, and `--device`."""
        subparser = super().add_subparser(parser)
        folder = option(subparser, "serialization_dir")
        folder.required, folder.help = False, f"{folder.help} (default = runs/NAME, for NAME.jsonnet)"
        add_device(subparser)
        subparser.set_defaults(func=_train)
        return subparser


def _train(args: argparse.Namespace) -> None:
    with quiet_command():
        if args.cuda_device is not None:
            args.overrides = _with_device(args.overrides, args.cuda_device)
        params = Params.from_file(args.param_path, args.overrides).as_dict(quiet=True)
        if args.cuda_device is not None and params.get("distributed"):
            raise CorefError("--device cannot go with a config's `distributed`, whose cuda_devices name the devices")
        _check_early(params)
        # A missing data path is refused here, before any worker starts.
        config, data, is_default = Path(args.param_path), _data_files(params), not args.serialization_dir
        folder = default_folder(config, params, args.recover) if is_default else Path(args.serialization_dir)
        inputs = [config, *data, *_other_inputs(params)]
        with run_folder(folder, args.recover, args.force, inputs, data) as args.recover, as_coref_errors():
            if not args.recover:
                claim(folder, config if is_default else None)
            args.serialization_dir, args.force = str(folder), False  # the folder is ready
            train_model_from_args(args)
        if not args.dry_run:
            print(f"The model is {folder / 'model.tar.gz'}")


def _with_device(overrides: str, device: str) -> str:
    """`--device` is short for an override of `trainer.cuda_device`."""
    changes = parse_overrides(overrides)
    if isinstance(changes.get("trainer"), dict):
        changes["trainer"]["cuda_device"] = device
    else:
        changes["trainer.cuda_device"] = device
    return json.dumps(changes)


def _section(params: dict[str, Any], key: str) -> dict[str, Any]:
    return params[key] if isinstance(params.get(key), dict) else {}


def _type_of(section: object) -> object:
    return section.get("type") if isinstance(section, dict) else section


def _check_early(params: dict[str, Any]) -> None:
    """Mistakes that would otherwise show only in a worker, or after an epoch."""
    trainer, loader = _section(params, "trainer"), _section(params, "data_loader")
    if isinstance(device := trainer.get("cuda_device"), int | str):
        choose_device(device)
    for key, name in files_named(params).items():
        if name.startswith("coref://"):
            raise CorefError(f"{key} cannot be {name}: to start from a shipped model, give it as model.pretrained_file")
    if loader.get("window_words") and not params.get("validation_data_loader"):
        raise CorefError("give a validation_data_loader without window_words, or the model would be scored on windows")
    if _type_of(params.get("model")) == "coref_ext":
        scores = ValidationScores(
            params["model"].get("validation_match") if isinstance(params["model"], dict) else None
        )
        known = [*scores.report(True, torch.device("cpu")), "loss"]
        for metric in always_iterable(trainer.get("validation_metric")):
            if (name := str(metric).lstrip("+-")) not in known:
                raise CorefError(unknown_name("validation_metric", name, known))


def _data_files(params: dict[str, Any]) -> list[Path]:
    """Other readers have their own ideas of a data path, so only what is plainly a file counts for them."""
    paths = [params.get(f"{split}_data_path") for split in ("train", "validation", "test")]
    named = [list(path.values()) if isinstance(path, dict) else path for path in paths]
    names = [[name for name in collapse([split]) if isinstance(name, str)] for split in named]
    if _type_of(params.get("dataset_reader")) != "coref_ext":
        return list(map(Path, collapse(names)))
    train, *held_out = ([find_source(name) for name in split] for split in names)
    # A fixture may name the same data twice on purpose. A folder that takes in its dev split is an accident.
    for source, other in product(train, chain(*held_out)):
        is_inside = {file.resolve() for file in other.files} < {file.resolve() for file in source.files}
        if is_inside and not OUR_NAME.fullmatch(source.name):
            raise CorefError(f"the training data {source.name} includes {other.name}: name the training files alone")
    return [file for source in chain(train, *held_out) for file in source.files]


def _other_inputs(params: dict[str, Any]) -> list[Path]:
    """Also those that only training reads, and that an archive therefore leaves out."""
    starts = (_section(params, "model").get("pretrained_file"), _section(params, "vocabulary").get("directory"))
    return [Path(name) for name in (*files_named(params).values(), *starts) if isinstance(name, str)]

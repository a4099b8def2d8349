"""`allennlp calibrate` and `allennlp export`, which each make a new archive from an old one."""

import argparse
import json
import os
from pathlib import Path

from allennlp.commands.subcommand import Subcommand
from allennlp.common.params import parse_overrides

from coref_ext.cli.allennlp.options import add_device, check_output, quiet_command
from coref_ext.dataset_readers.loader import CorefLoader
from coref_ext.dataset_readers.passage import Passage
from coref_ext.errors import CorefError
from coref_ext.models.temperature import fit_temperature
from coref_ext.predictors.loading import load_predictor
from coref_ext.resources.shipped import shipped_model
from coref_ext.training.archives.exporting import copy_with, export
from coref_ext.training.archives.loading import require_archive


@Subcommand.register("calibrate")
class Calibrate(Subcommand):
    """`allennlp calibrate`: fit the temperature of `confidence` on labelled documents, and store it with the model."""

    def add_subparser(self, parser: argparse._SubParsersAction) -> argparse.ArgumentParser:
        """Add the command and its options."""
        subparser = parser.add_parser(
            self.name, description=self.__doc__, help="Make a model's confidence a probability."
        )
        add = subparser.add_argument
        add("archive_file", help="an archive or a shipped model")
        add("input_file", help="labelled documents that it was not trained on")
        add("output", type=Path, help="a new .tar.gz file or, under any other name, a new folder")
        add_device(subparser)
        subparser.set_defaults(func=_calibrate)
        return subparser


@quiet_command()
def _calibrate(args: argparse.Namespace) -> None:
    _check_new(args.output)
    predictor = load_predictor(args.archive_file, args.cuda_device, name="coref_ext")
    labelled = CorefLoader(predictor._dataset_reader, args.input_file).iter_instances()
    report = fit_temperature(predictor._model, map(Passage.of, labelled))
    archive = shipped_model(args.archive_file) or Path(args.archive_file)
    copy_with(archive, args.output, {"model.temperature": report["temperature"]})
    print(json.dumps(report, indent=2))


@Subcommand.register("export")
class Export(Subcommand):
    """`allennlp export`: an archive in the small form of the shipped models, without its base encoder."""

    def add_subparser(self, parser: argparse._SubParsersAction) -> argparse.ArgumentParser:
        """Add the command and its options."""
        subparser = parser.add_parser(
            self.name, description=self.__doc__, help="Write an archive without its base encoder."
        )
        subparser.add_argument("archive_file", help="an archive with a frozen or LoRA encoder")
        subparser.add_argument("output", type=Path, help="a new .tar.gz file or, under any other name, a new folder")
        subparser.add_argument("-o", "--overrides", default="", help="JSON or jsonnet changes to the stored config")
        subparser.add_argument("--revision", help="the base encoder's commit on the hub (default = the cached one)")
        subparser.set_defaults(func=_export)
        return subparser


@quiet_command()
def _export(args: argparse.Namespace) -> None:
    require_archive(args.archive_file)
    _check_new(args.output)
    archive = shipped_model(args.archive_file) or Path(args.archive_file)
    export(archive, args.output, parse_overrides(args.overrides), args.revision)


def _check_new(output: Path) -> None:
    if os.path.lexists(output):
        raise CorefError(f"{output} exists: choose another name for the output")
    check_output(str(output), [])

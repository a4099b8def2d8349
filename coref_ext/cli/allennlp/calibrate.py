"""`allennlp calibrate`: fit the temperature of `confidence` on labelled documents, and store it with the model."""

import argparse
import json
from pathlib import Path

from allennlp.commands.subcommand import Subcommand

from coref_ext.cli.allennlp.mistakes import users_mistakes
from coref_ext.cli.allennlp.options import check_new_archive, log_only_warnings, prefer_a_gpu
from coref_ext.dataset_readers.loader import CorefLoader
from coref_ext.dataset_readers.passage import Passage
from coref_ext.models.temperature import fit_temperature
from coref_ext.predictors.loading import load_predictor
from coref_ext.resources.shipped import shipped_model
from coref_ext.training.archives.exporting import copy_with


@Subcommand.register("calibrate")
class Calibrate(Subcommand):
    def add_subparser(self, parser: argparse._SubParsersAction) -> argparse.ArgumentParser:
        subparser = parser.add_parser(self.name, description=__doc__, help="Make a model's confidence a probability.")
        add = subparser.add_argument
        add("archive_file", help="an archive or a shipped model")
        add("input_file", help="labelled documents that it was not trained on")
        add("output", type=Path, help="a new .tar.gz file or, under any other name, a new folder")
        add("--cuda-device", type=int)
        prefer_a_gpu(subparser)
        subparser.set_defaults(func=_calibrate)
        return subparser


def _calibrate(args: argparse.Namespace) -> None:
    log_only_warnings()
    with users_mistakes():
        check_new_archive(args.output)
        predictor = load_predictor(args.archive_file, args.cuda_device, name="coref_ext")
        labelled = CorefLoader(predictor._dataset_reader, args.input_file).iter_instances()
        report = fit_temperature(predictor._model, map(Passage.of, labelled))
        archive = shipped_model(args.archive_file) or Path(args.archive_file)
        copy_with(archive, args.output, {"model.temperature": report["temperature"]})
        print(json.dumps(report, indent=2))

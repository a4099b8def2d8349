"""`allennlp evaluate`, on a GPU if there is one, with the metrics on standard output."""

import argparse
import json

from allennlp.commands.evaluate import Evaluate, evaluate_from_args
from allennlp.commands.subcommand import Subcommand

from coref_ext.archives.allennlp_hooks import registered_classes_only
from coref_ext.archives.loading import require_archive
from coref_ext.commands.mistakes import users_mistakes
from coref_ext.commands.options import check_output, log_only_warnings, prefer_a_gpu
from coref_ext.devices import choose_device


@Subcommand.register("evaluate", exist_ok=True)
class CorefEvaluate(Evaluate):
    def add_subparser(self, parser: argparse._SubParsersAction) -> argparse.ArgumentParser:
        subparser = super().add_subparser(parser)
        prefer_a_gpu(subparser)
        subparser.set_defaults(func=_evaluate)
        return subparser


def _evaluate(args: argparse.Namespace) -> None:
    log_only_warnings()
    with users_mistakes():
        args.cuda_device = choose_device(args.cuda_device)
        for outputs in filter(None, (args.output_file, args.predictions_output_file)):
            for output in outputs.split(","):
                check_output(output, [args.archive_file, args.weights_file, *args.input_file.split(",")])
        require_archive(args.archive_file)
        with registered_classes_only():  # its data loader and evaluator come from the archive's config too
            metrics = evaluate_from_args(args)
        print(json.dumps(metrics, indent=2))

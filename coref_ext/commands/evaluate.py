"""`allennlp evaluate`, on a GPU if there is one, with the metrics on standard output."""

import argparse
import json
import os
from contextlib import ExitStack
from pathlib import Path

from allennlp.commands.evaluate import Evaluate, evaluate_from_args
from allennlp.commands.subcommand import Subcommand

from coref_ext.archives.allennlp_hooks import registered_classes_only
from coref_ext.archives.loading import require_archive
from coref_ext.commands.mistakes import users_mistakes
from coref_ext.commands.options import check_output, log_only_warnings, prefer_a_gpu
from coref_ext.devices import choose_device
from coref_ext.storage import atomic_path


@Subcommand.register("evaluate", exist_ok=True)
class CorefEvaluate(Evaluate):
    def add_subparser(self, parser: argparse._SubParsersAction) -> argparse.ArgumentParser:
        subparser = super().add_subparser(parser)
        prefer_a_gpu(subparser)
        subparser.set_defaults(func=_evaluate)
        return subparser


def _evaluate(args: argparse.Namespace) -> None:
    log_only_warnings()
    with users_mistakes(), ExitStack() as stack:
        args.cuda_device = choose_device(args.cuda_device)
        for outputs in filter(None, (args.output_file, args.predictions_output_file)):
            for output in outputs.split(","):
                check_output(output, [args.archive_file, args.weights_file, *args.input_file.split(",")])
        require_archive(args.archive_file)
        if args.predictions_output_file and args.auto_names not in ("PREDS", "ALL"):
            names = args.predictions_output_file.split(",")
            args.predictions_output_file = ",".join(_whole_or_not_at_all(name, stack) for name in names)
        with registered_classes_only():  # its data loader and evaluator come from the archive's config too
            metrics = evaluate_from_args(args)
        print(json.dumps(metrics, indent=2))


def _whole_or_not_at_all(name: str, stack: ExitStack) -> str:
    """AllenNLP writes predictions as it goes, so it gets a name that replaces this one when `stack` ends well."""
    path = Path(name)
    is_plain = not path.is_symlink() and (path.is_file() or not path.exists())
    return str(stack.enter_context(atomic_path(path))) if is_plain and os.access(path.parent, os.W_OK) else name

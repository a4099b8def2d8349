"""`allennlp evaluate`, on a GPU if there is one, with the metrics on standard output."""

import argparse
import json
import os
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

from allennlp.commands.evaluate import Evaluate, evaluate_from_args
from allennlp.commands.subcommand import Subcommand

from coref_ext.cli.allennlp.mistakes import fail_for
from coref_ext.cli.allennlp.options import add_device, add_force, check_output, input_files, quiet_command
from coref_ext.common.devices import choose_device
from coref_ext.common.storage import atomic_path, narrow_mode, reason_to_keep, write_output
from coref_ext.errors import CorefError
from coref_ext.training.archives.allennlp_hooks import registered_classes_only
from coref_ext.training.archives.loading import require_archive

# Each option that names outputs: the --auto-names that names them after the inputs instead, and their ending then.
_OUTPUTS = {"output_file": ("METRICS", ".outputs"), "predictions_output_file": ("PREDS", ".preds")}


@Subcommand.register("evaluate", exist_ok=True)
class CorefEvaluate(Evaluate):
    """AllenNLP's command, which here prints the metrics and never leaves half a predictions file."""

    def add_subparser(self, parser: argparse._SubParsersAction) -> argparse.ArgumentParser:
        """AllenNLP's options, and `--force`."""
        subparser = super().add_subparser(parser)
        add_device(subparser)
        add_force(subparser, "files of --auto-names")
        subparser.set_defaults(func=_evaluate)
        return subparser


@quiet_command()
def _evaluate(args: argparse.Namespace) -> None:
    with TemporaryDirectory() as scratch:
        args.cuda_device = choose_device(args.cuda_device)
        require_archive(args.archive_file)
        inputs = [name.strip('"') for name in args.input_file.split(",")]
        sources = input_files(inputs)
        unnamed: dict[Path, Path] = {}  # each file of --auto-names, and where AllenNLP writes it first
        with ExitStack() as stack:
            for key, (kind, ending) in _OUTPUTS.items():
                if not getattr(args, key):
                    continue
                is_auto = args.auto_names in (kind, "ALL")
                names = (
                    [str(Path(one).with_suffix(ending)) for one in inputs] if is_auto else getattr(args, key).split(",")
                )
                if len(set(names)) < len(names):
                    raise CorefError(f"two inputs would have the same output, among {', '.join(names)}")
                for name in names:
                    check_output(name, [args.archive_file, args.weights_file, *inputs])
                if is_auto:
                    places = [unnamed.setdefault(Path(name), Path(scratch, str(len(unnamed)))) for name in names]
                else:
                    places = [_atomic_output(Path(name), sources, stack) for name in names]
                setattr(args, key, ",".join(map(str, places)))
            args.auto_names = "NONE"
            with registered_classes_only():  # its data loader and evaluator come from the archive's config too
                metrics = evaluate_from_args(args)
        print(json.dumps(metrics, indent=2))
        faults = []
        for path, place in unnamed.items():
            content = place.read_bytes()
            if not args.force and (reason := reason_to_keep(path, content)):
                faults.append(reason)
            else:
                write_output(path, content, sources)
        fail_for(faults)


def _atomic_output(path: Path, sources: Sequence[Path], stack: ExitStack) -> Path:
    """Where AllenNLP should write: a temporary file, which replaces `path` if `stack` ends without an error."""
    is_plain = not path.is_symlink() and (path.is_file() or not path.exists())
    if is_plain and os.access(path.parent, os.W_OK):
        return stack.enter_context(atomic_path(path, sources))
    stack.callback(narrow_mode, path, sources, is_new=False)
    return path

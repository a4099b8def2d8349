"""`allennlp diff`, `cached-path` and `print-results`, which here know our archives and `coref://` names."""

import argparse
from pathlib import Path

from allennlp.commands.cached_path import CachedPath, _cached_path
from allennlp.commands.diff import Diff, _get_checkpoint_path, checkpoint_diff
from allennlp.commands.print_results import PrintResults
from allennlp.commands.subcommand import Subcommand
from allennlp.common.file_utils import cached_path
from allennlp.nn.util import read_state_dict
from torch import Tensor

from coref_ext.cli.allennlp.options import option, quiet_command
from coref_ext.errors import CorefError, located
from coref_ext.formats.json.lines import parse_line
from coref_ext.resources.data import find_source
from coref_ext.resources.shipped import OUR_NAME, shipped_model
from coref_ext.training.archives.loading import opened, require_archive, weights_in


@Subcommand.register("diff", exist_ok=True)
class CorefDiff(Diff):
    """AllenNLP's command, which here also takes our archives, a shipped model, or a run's folder."""

    def add_subparser(self, parser: argparse._SubParsersAction) -> argparse.ArgumentParser:
        """AllenNLP's options."""
        subparser = super().add_subparser(parser)
        for name in ("checkpoint1", "checkpoint2"):
            option(subparser, name).help = "a weights file, an archive, a run's folder or a shipped model"
        subparser.set_defaults(func=_diff)
        return subparser


@quiet_command()
def _diff(args: argparse.Namespace) -> None:
    first, second = _weights(args.checkpoint1, args.strip_prefix_1), _weights(args.checkpoint2, args.strip_prefix_2)
    for step in checkpoint_diff(first, second, args.scale, args.threshold):
        step.display()


def _weights(name: str, prefix: str | None) -> dict[str, Tensor]:
    """In order of name: formats differ in their order, and the diff would show a weight that moved as a new one."""
    require_archive(name.partition("!")[0] if ".tar.gz!" in name else name)
    if (shipped := shipped_model(name)) or name.endswith(".tar.gz") or Path(name).is_dir():
        with opened(shipped or Path(cached_path(name))) as folder:
            if not (stored := weights_in(folder)):
                raise CorefError("it has no weights")
            state = read_state_dict(stored[0], strip_prefix=prefix, strict=False)
    else:
        path = _get_checkpoint_path(name)
        try:
            state = read_state_dict(path, strip_prefix=prefix, strict=False)
        except (CorefError, OSError):
            raise
        except Exception:  # a damaged pickle can raise any
            raise CorefError(f"{name} is not a file of weights, or is damaged") from None
    if not all(isinstance(weight, Tensor) for weight in state.values()):
        raise CorefError(f"{name} holds more than weights: of a checkpoint's two files, give the model_state")
    # The distance is not defined on whole numbers, such as a count of steps.
    return {key: state[key] if state[key].is_floating_point() else state[key].double() for key in sorted(state)}


@Subcommand.register("cached-path", exist_ok=True)
class CorefCachedPath(CachedPath):
    """AllenNLP's command, which here also prints a shipped model's folder, or a named corpus's files."""

    def add_subparser(self, parser: argparse._SubParsersAction) -> argparse.ArgumentParser:
        """AllenNLP's options."""
        subparser = super().add_subparser(parser)
        subparser.set_defaults(func=_print_paths)
        return subparser


@quiet_command()
def _print_paths(args: argparse.Namespace) -> None:
    if args.inspect or args.remove:
        if ours := next(filter(OUR_NAME.fullmatch, args.resources), None):
            raise CorefError(f"{ours} is not in AllenNLP's cache. Without --inspect or --remove, this says where it is")
        _cached_path(args)
        return
    for resource in args.resources:
        if not (named := OUR_NAME.fullmatch(resource)):
            _cached_path(argparse.Namespace(**vars(args) | {"resources": [resource]}))
        elif "/" in named[1]:  # a corpus and its split
            print(*find_source(resource).files, sep="\n")
        else:
            print(shipped_model(resource))


@Subcommand.register("print-results", exist_ok=True)
class CorefPrintResults(PrintResults):
    """AllenNLP's command, which here prints every metric unless `--keys` chooses."""

    def add_subparser(self, parser: argparse._SubParsersAction) -> argparse.ArgumentParser:
        """AllenNLP's options."""
        subparser = super().add_subparser(parser)
        option(subparser, "keys").help = 'the metrics to print (default = all). One that a run lacks is "N/A"'
        subparser.set_defaults(func=_print_results)
        return subparser


@quiet_command()
def _print_results(args: argparse.Namespace) -> None:
    if not Path(args.path).is_dir():
        raise CorefError(f"{args.path}: no such folder")
    runs: dict[Path, dict[str, object]] = {}
    for path in sorted(Path(args.path).rglob(args.metrics_filename), key=str):
        with located(str(path)):
            metrics = parse_line(path.read_text(encoding="utf-8", errors="replace"))
        if not isinstance(metrics, dict):
            raise CorefError(f"{path} must hold a JSON object")
        runs[path] = metrics
    if not runs and not args.keys:
        raise CorefError(f"there is no {args.metrics_filename} under {args.path}")
    keys = args.keys or list(dict.fromkeys(key for metrics in runs.values() for key in metrics))
    rows = ([path, *(metrics.get(key, "N/A") for key in keys)] for path, metrics in runs.items())
    for row in (["model_run", *keys], *rows):
        print(", ".join(_cell(str(value)) for value in row))


def _cell(text: str) -> str:
    """Quoted as in CSV: a long run's duration is "1 day, 2:00:00". The `csv` module cannot write AllenNLP's ", "."""
    return '"{}"'.format(text.replace('"', '""')) if set(text) & set(',"\r\n') else text

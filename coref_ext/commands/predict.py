"""`allennlp predict`: batches by size, one line out for each line in, and an error line for one that cannot be used."""

import argparse
import select
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import chain, islice, tee
from pathlib import Path
from typing import Any

from allennlp.commands.predict import Predict, _PredictManager
from allennlp.commands.subcommand import Subcommand
from allennlp.common.file_utils import cached_path
from tqdm import tqdm

from coref_ext.commands.line_output import open_line_file
from coref_ext.commands.mistakes import users_mistakes
from coref_ext.commands.options import check_output, log_only_warnings, option, predictor_arguments, prefer_a_gpu
from coref_ext.errors import CorefError, InputError
from coref_ext.formats.jsonl import document_from_json, parse_line
from coref_ext.formats.lines import Line, open_lines, source_name
from coref_ext.predictors.batching import document_batches, line_batches
from coref_ext.predictors.loading import load_predictor

_OTHER_WAYS = (
    ". For text, Markdown, HTML or subtitles, run `coref-ext resolve`. "
    "For CoNLL, CoNLL-U or GAP, add --use-dataset-reader"
)


@Subcommand.register("predict", exist_ok=True)
class CorefPredict(Predict):
    def add_subparser(self, parser: argparse._SubParsersAction) -> argparse.ArgumentParser:
        subparser = super().add_subparser(parser)
        prefer_a_gpu(subparser)
        size = option(subparser, "batch_size")
        size.default, size.help = None, "the most documents in a batch (default = about 8,000 words of them)"
        subparser.set_defaults(func=_predict)
        return subparser


def _predict(args: argparse.Namespace) -> None:
    from coref_ext.predictors.predictor import CorefPredictor

    log_only_warnings()
    with users_mistakes(), ExitStack() as stack:
        if args.silent and not args.output_file:
            raise CorefError("--silent without --output-file would give no output")
        if args.batch_size is not None and args.batch_size < 1:
            raise CorefError("--batch-size must be at least 1")
        if args.output_file:
            check_output(args.output_file, [args.input_file, args.archive_file, args.weights_file])
        arguments = predictor_arguments(args.predictor_args)
        predictor = load_predictor(
            args.archive_file,
            args.cuda_device,
            args.overrides,
            arguments,
            args.predictor,
            args.weights_file,
            args.dataset_reader_choice,
        )
        if not isinstance(predictor, CorefPredictor):  # someone else's model gets the stock command
            options = (args.batch_size or 1, not args.silent, args.use_dataset_reader, args.multitask_head)
            _PredictManager(predictor, args.input_file, args.output_file, *options).run()
            return

        batches = _predictions(predictor, args, stack)
        first = list(islice(batches, 1))  # an earlier output stays until there is something to put in its place
        file = stack.enter_context(open_line_file(args.output_file)) if args.output_file else None
        # Shown only on a terminal, and not among results that go to it too.
        progress = stack.enter_context(tqdm(unit=" documents", disable=_results_on_terminal(args) or None))
        lines = errors = 0
        for outputs in chain(first, batches):
            content = "".join(map(predictor.dump_line, outputs)).encode()
            if file is not None:
                file.write(content)
            if not args.silent:
                sys.stdout.buffer.write(content)
                sys.stdout.buffer.flush()
            lines += len(outputs)
            errors += sum("error" in output for output in outputs)
            progress.update(len(outputs))
        if errors:
            raise CorefError(f"{errors:,} of {lines:,} lines could not be used: each has an error line in the output")


def _results_on_terminal(args: argparse.Namespace) -> bool:
    return not args.silent and sys.stdout.isatty()


def _predictions(predictor: Any, args: argparse.Namespace, stack: ExitStack) -> Iterator[list[dict[str, Any]]]:
    name = args.input_file
    is_corpus = name.startswith("coref://")
    if "://" in name and not is_corpus:
        name = cached_path(name)
    if args.use_dataset_reader or is_corpus or Path(name).is_dir():
        return map(predictor.predict_documents, document_batches(predictor.read(name), args.batch_size))
    lines = stack.enter_context(open_lines(name))
    if args.output_file or Path(name).is_file():  # a program at the other end of a pipe may wait for each answer
        lines = _with_a_usable_line(lines, name, predictor)
    return map(predictor.predict_lines, line_batches(lines, args.batch_size, _more_waiting(name)))


def _with_a_usable_line(lines: Iterator[Line], name: str, predictor: Any) -> Iterator[Line]:
    """The same lines, once one has been seen to hold a document."""
    lines, ahead = tee(lines)
    fault, advice = "it is empty", ""
    for line in ahead:
        try:
            if line.error:
                raise InputError(line.error)
            if line.text.strip():
                predictor.checked(document_from_json(parse_line(line.text), gold=False))
                return lines
        except InputError as error:
            if fault == "it is empty":
                fault = f"line {line.number}: {error.cause}"
                advice = "" if line.text.lstrip().startswith("{") else _OTHER_WAYS
    raise InputError(f"it has no usable JSON line ({fault}){advice}", source_name(name))


def _more_waiting(name: str) -> Callable[[], bool]:
    """Whether the input can be read on without waiting. A program that sends one line may wait for its answer."""

    def stdin_is_ready() -> bool:
        try:
            return bool(select.select([sys.stdin], [], [], 0)[0])
        except (OSError, ValueError):
            return False

    return stdin_is_ready if name == "-" else Path(name).is_file

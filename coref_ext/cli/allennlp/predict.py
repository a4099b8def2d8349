"""`allennlp predict`: batches by size, one line out for each line in, and an error line for one that cannot be used."""

import argparse
import select
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, closing, nullcontext
from itertools import chain, count, islice, tee
from pathlib import Path
from typing import Any

from allennlp.commands.predict import Predict, _PredictManager
from allennlp.commands.subcommand import Subcommand
from allennlp.common.file_utils import cached_path
from tqdm import tqdm

from coref_ext.cli.allennlp.options import (
    add_device,
    add_force,
    check_output,
    input_files,
    option,
    predictor_arguments,
    quiet_command,
)
from coref_ext.cli.allennlp.resumable_output import CODE, Batch, Progress, ResumableOutput
from coref_ext.cli.allennlp.run_folder import locked
from coref_ext.cli.model_options import WORKERS_HELP
from coref_ext.common.storage import digest_of
from coref_ext.document import Document
from coref_ext.errors import CorefError, InputError, located
from coref_ext.formats import conll
from coref_ext.formats.checks import shown
from coref_ext.formats.conllu import writer as conllu
from coref_ext.formats.conllu.writer import count_corefud_losses
from coref_ext.formats.data_loss import Losses
from coref_ext.formats.json.lines import document_from_json, parse_line
from coref_ext.formats.lines import Line, open_lines, source_name
from coref_ext.models.resolver import CorefResolver
from coref_ext.modules.encoding.precision import choose_precision
from coref_ext.predictors.batching import document_batches, line_batches
from coref_ext.predictors.loading import load_predictor
from coref_ext.predictors.workers import checked_workers
from coref_ext.resources.data import find_source
from coref_ext.resources.shipped import OUR_NAME
from coref_ext.training.archives.digests import archive_digest, code_digest

_OTHER_WAYS = (
    ". For text, Markdown, HTML or subtitles, run `coref-ext resolve`. "
    "For CoNLL, CoNLL-U or GAP, add --use-dataset-reader"
)
COLUMN_FORMATS = ("conllu", "conll")
# Files count by their content, and the GPU by its kind. The rest change no result. Any other option counts as given.
_NOT_AS_GIVEN = {
    *("archive_file", "input_file", "weights_file", "cuda_device"),
    *("func", "output_file", "resume", "force", "silent", "workers", "file_friendly_logging"),
}


@Subcommand.register("predict", exist_ok=True)
class CorefPredict(Predict):
    """Our prediction for a `CorefPredictor`, and AllenNLP's own for any other."""

    def add_subparser(self, parser: argparse._SubParsersAction) -> argparse.ArgumentParser:
        """AllenNLP's options, and `--resume`, `--force`, `--workers` and `--output-format`."""
        subparser = super().add_subparser(parser)
        add_device(subparser)
        size = option(subparser, "batch_size")
        size.default, size.help = None, "the most documents in a batch (default = about 8,000 words of them)"
        subparser.add_argument("--resume", action="store_true", help="go on with the --output-file of a stopped run")
        add_force(subparser, "an OUT.partial and OUT.resume")
        subparser.add_argument("--workers", type=int, metavar="N", help=WORKERS_HELP)
        subparser.add_argument(
            "--output-format",
            choices=("jsonl", *COLUMN_FORMATS),
            default="jsonl",
            help="conllu and conll are for the official scorers, and imply --use-dataset-reader",
        )
        subparser.set_defaults(func=_predict)
        return subparser


@quiet_command()
def _predict(args: argparse.Namespace) -> None:
    from coref_ext.predictors.predictor import CorefPredictor

    with ExitStack() as stack:
        if args.silent and not args.output_file:
            raise CorefError("--silent without --output-file would give no output")
        if args.resume and not args.output_file:
            raise CorefError("--resume needs the --output-file of the stopped run")
        if args.batch_size is not None and args.batch_size < 1:
            raise CorefError("--batch-size must be at least 1")
        checked_workers(args.workers)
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
        if not isinstance(predictor, CorefPredictor):  # someone else's model gets AllenNLP's command
            ours = {
                "--resume": args.resume,
                "--output-format": args.output_format != "jsonl",
                "--workers": args.workers,
            }
            if flag := next(filter(ours.get, ours), None):
                raise CorefError(f"{flag} needs a coref_ext predictor, not a {type(predictor).__name__}")
            options = (args.batch_size or 1, not args.silent, args.use_dataset_reader, args.multitask_head)
            _PredictManager(predictor, args.input_file, args.output_file, *options).run()
            return

        if args.output_format != "jsonl" and (predictor.resolve or predictor.allennlp_keys):
            raise CorefError(f"--output-format {args.output_format} holds neither rewritten text nor `allennlp_keys`")
        name, predictor.workers = args.input_file, args.workers
        if "://" in name and not name.startswith("coref://"):
            name = str(cached_path(name))
        output = _output(args, name, predictor, stack) if args.output_file else None
        done = output.done if output else Progress()
        done = _write(_predictions(predictor, name, args, stack, done), output, done, args)
        if done.errors:
            raise CorefError(
                f"{done.errors:,} of {done.results:,} lines could not be used: each has an error line in the output"
            )


def _output(args: argparse.Namespace, input_name: str, predictor: Any, stack: ExitStack) -> ResumableOutput:
    settings = _settings_of(args, input_name, predictor._model)
    output = ResumableOutput(args.output_file, settings, input_files([input_name]))
    if output.allows_side_files:
        stack.enter_context(locked(output.target, "--output-file"))
    if args.resume:
        output.resume()
    for path in output.side_files:
        check_output(str(path), [input_name, args.archive_file, args.weights_file])
    if not args.force:
        output.check_side_files(args.resume)
    if args.resume:
        print(f"{output.done.results:,} results of an earlier run are kept", file=sys.stderr)
    return output


def _write(
    batches: Iterator[Batch], output: ResumableOutput | None, done: Progress, args: argparse.Namespace
) -> Progress:
    first = list(islice(batches, 1))  # no file is touched until there is something to put in it
    # Shown only on a terminal, and not among results that go to it too.
    hidden = (not args.silent and sys.stdout.isatty()) or None
    with (
        output.writing() if output else nullcontext() as write,
        tqdm(unit=" documents", initial=done.results, disable=hidden) as bar,
    ):
        for batch in chain(first, batches):
            if write:
                write(batch)
            if not args.silent:
                sys.stdout.buffer.write(batch.content)
                sys.stdout.buffer.flush()
            done = done.after(len(batch.content), batch.results, batch.errors)
            bar.update(batch.results)
    return done


def _predictions(
    predictor: Any, name: str, args: argparse.Namespace, stack: ExitStack, done: Progress
) -> Iterator[Batch]:
    """The batches after those that are `done`. They are cut as in an unbroken run, so even the rounding is the same."""
    is_columns = args.output_format != "jsonl"
    batches: Iterator[Any]
    if is_columns or args.use_dataset_reader or name.startswith("coref://") or Path(name).is_dir():
        predict, more_waiting = predictor.predict_documents, lambda: True
        batches = document_batches(predictor.read(name), args.batch_size)
    else:
        lines = stack.enter_context(open_lines(name))
        if args.output_file or Path(name).is_file():  # a program at the other end of a pipe may wait for each answer
            lines = _with_a_usable_line(lines, name, predictor)
        predict, more_waiting = predictor.predict_lines, _more_waiting(name)
        batches = line_batches(lines, args.batch_size, more_waiting)

    def labelled(batch: list[Document]) -> list[Document]:
        return [result.to_document() for result in predictor.resolve_documents(batch)]

    def json_lines(batch: list[Any]) -> Batch:
        outputs = predict(batch)
        content = "".join(map(predictor.dump_line, outputs)).encode()
        return Batch(content, len(outputs), sum("error" in output for output in outputs))

    left = islice(batches, done.batches, None)
    results = stack.enter_context(
        closing(predictor.map_batches(labelled if is_columns else json_lines, left, more_waiting))
    )
    yield from _column_batches(results, args.output_format, done.results) if is_columns else results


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


def _column_batches(batches: Iterable[list[Document]], format: str, done: int) -> Iterator[Batch]:
    """CoNLL-U or CoNLL-2012 output. Documents are numbered from `done` + 1, so a resumed run writes the same."""
    losses, numbers = Losses(), count(done + 1)

    def text(document: Document) -> str:
        number = next(numbers)
        id = f"document_{number}" if document.id is None else document.id
        writer = conll.Writer(losses) if format == "conll" else conllu.Writer(losses, id_prefix=f"d{number}")
        with located(f"document {shown(id)}"):
            return "".join(f"{line}\n" for line in writer.lines(document, id))

    for results in batches:
        documents: Iterable[Document] = results
        if format == "conll":
            documents = count_corefud_losses(documents, losses, keeps_nodes=False)
        yield Batch("".join(map(text, documents)).encode(), len(results), 0)
    losses.warn("the output")


def _settings_of(args: argparse.Namespace, input_name: str, model: CorefResolver) -> dict[str, Any] | None:
    """All that decides the output, so that `--resume` never mixes two runs. None for a pipe, which is read once."""
    try:
        files = find_source(input_name).files
    except InputError:  # the reader says what is wrong with it, or has its own idea of a path
        return None
    if input_name == "-" or not all(file.is_file() for file in files):
        return None
    options = {f"--{key.replace('_', '-')}": value for key, value in vars(args).items() if key not in _NOT_AS_GIVEN}
    corpus = [input_name] if OUR_NAME.fullmatch(input_name) else []  # splits may share their files
    return options | {
        "--predictor-args": predictor_arguments(args.predictor_args),
        "input": [*corpus, *(f"{file.name} {digest_of(file)}" for file in files)],  # a name may become an id
        "model": [archive_digest(name) or name for name in (args.archive_file, args.weights_file) if name],
        "device": model.device.type,
        "precision": choose_precision(model.precision, model.device, training=False),
        CODE: code_digest(),
    }

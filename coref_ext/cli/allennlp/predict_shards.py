"""`allennlp predict-shards`: `predict` on a Dask cluster, into a folder of shards."""

import argparse
import json
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import torch
from allennlp.commands.subcommand import Subcommand

from coref_ext.cli.allennlp.mistakes import fail_for
from coref_ext.cli.allennlp.options import add_device, add_force, input_files, predictor_arguments, quiet_command
from coref_ext.errors import CorefError
from coref_ext.formats.lines import open_lines
from coref_ext.integrations.dask_shards import ModelSpec, connect, predict_shards
from coref_ext.resources.shipped import shipped_model
from coref_ext.training.archives.digests import archive_digest
from coref_ext.training.archives.loading import require_archive
from coref_ext.training.console import wants_the_whole_log

# Dask sets its log's level as it is imported, and each local worker starts the `allennlp` program's log anew.
_QUIET = {"DASK_DISTRIBUTED__LOGGING__DISTRIBUTED": "warning", "ALLENNLP_LOG_LEVEL": "WARNING"}


@Subcommand.register("predict-shards")
class PredictShards(Subcommand):
    """Resolves JSON lines on many workers, each with its own copy of the model."""

    def add_subparser(self, parser: argparse._SubParsersAction) -> argparse.ArgumentParser:
        """Add the command and its options."""
        subparser = parser.add_parser(self.name, description=__doc__, help="Resolve JSON lines on a Dask cluster.")
        add = subparser.add_argument
        add("archive_file", help="a shipped model, or an archive at a path that every worker can read")
        add("input_file", help="JSON lines, or - for standard input")
        add("output_folder", type=Path, help="where the shards go; finished ones are skipped")
        add("--scheduler", help="a Dask scheduler's address (default = a cluster on this machine)")
        add("--workers", type=int, default=min(4, os.cpu_count() or 1), help="processes of the local cluster")
        add("--threads", type=int, help="for each worker (default = a share of this machine, or 1 with --scheduler)")
        add("--shard-batches", type=int, default=16, help="batches of about 8,000 words in a shard")
        add_device(subparser)
        add("-o", "--overrides", default="", help="as for predict")
        add("--predictor-args", default="", help="as for predict")
        add_force(subparser, "shards")
        subparser.set_defaults(func=_predict_shards)
        return subparser


@quiet_command()
def _predict_shards(args: argparse.Namespace) -> None:
    if min(args.workers, args.shard_batches, 1 if args.threads is None else args.threads) < 1:
        raise CorefError("--workers, --threads and --shard-batches must be at least 1")
    arguments = json.dumps(predictor_arguments(args.predictor_args), sort_keys=True)
    require_archive(args.archive_file)
    archive = args.archive_file if shipped_model(args.archive_file) else str(Path(args.archive_file).absolute())
    threads = args.threads or (1 if args.scheduler else max(1, torch.get_num_threads() // args.workers))
    options = (args.cuda_device, args.overrides, arguments, tuple(args.include_package), threads)
    model = ModelSpec(archive, archive_digest(archive), *options)
    sources = input_files([args.input_file])
    with open_lines(args.input_file) as lines, _quiet_cluster(), connect(args.scheduler, args.workers) as client:
        totals = predict_shards(client, model, lines, args.output_folder, args.shard_batches, sources, args.force)
    print(f"{args.output_folder} has {totals.shards:,} shards; {totals.skipped:,} were there", file=sys.stderr)
    faults = list(totals.left)
    if totals.bad_lines:
        faults.append(f"{totals.bad_lines:,} lines could not be used: each has an error line in the output")
    fail_for(faults)


@contextmanager
def _quiet_cluster() -> Iterator[None]:
    added = {} if wants_the_whole_log() else {name: value for name, value in _QUIET.items() if name not in os.environ}
    os.environ.update(added)
    try:
        yield
    finally:
        for name in added:
            del os.environ[name]

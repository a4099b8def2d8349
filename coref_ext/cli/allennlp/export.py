"""`allennlp export`: an archive in the small form of the shipped models, without its base encoder."""

import argparse
from pathlib import Path

from allennlp.commands.subcommand import Subcommand
from allennlp.common.params import parse_overrides

from coref_ext.cli.allennlp.mistakes import users_mistakes
from coref_ext.cli.allennlp.options import check_new_archive, log_only_warnings
from coref_ext.resources.shipped import shipped_model
from coref_ext.training.archives.exporting import export
from coref_ext.training.archives.loading import require_archive


@Subcommand.register("export")
class Export(Subcommand):
    def add_subparser(self, parser: argparse._SubParsersAction) -> argparse.ArgumentParser:
        subparser = parser.add_parser(self.name, description=__doc__, help="Write an archive without its base encoder.")
        subparser.add_argument("archive_file", help="an archive with a frozen or LoRA encoder")
        subparser.add_argument("output", type=Path, help="a new .tar.gz file or, under any other name, a new folder")
        subparser.add_argument("-o", "--overrides", default="", help="JSON or jsonnet changes to the stored config")
        subparser.add_argument("--revision", help="the base encoder's commit on the hub (default = the cached one)")
        subparser.set_defaults(func=_export)
        return subparser


def _export(args: argparse.Namespace) -> None:
    log_only_warnings()
    with users_mistakes():
        require_archive(args.archive_file)
        check_new_archive(args.output)
        archive = shipped_model(args.archive_file) or Path(args.archive_file)
        export(archive, args.output, parse_overrides(args.overrides), args.revision)

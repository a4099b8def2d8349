"""The entry point. Each command imports its own work when it runs, so that none waits for another's libraries."""

import io
import sys

from coref_ext.common.interrupts import exiting_on_signals


def main() -> None:
    """Run `coref-ext` on the process's arguments."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    with exiting_on_signals():
        import typer

        from coref_ext.cli.characters import characters
        from coref_ext.cli.convert import convert
        from coref_ext.cli.entities import entities
        from coref_ext.cli.evaluation import compare, errors, score
        from coref_ext.cli.explain import explain
        from coref_ext.cli.failures import clear_failures
        from coref_ext.cli.resolve import resolve
        from coref_ext.cli.serve import serve
        from coref_ext.cli.view import view

    with clear_failures():
        app = typer.Typer(
            help="Resolve files, and score, analyse, convert and view coreference data. Data may be a file, a folder, "
            "a glob or a corpus name such as coref://ontogum/dev, in any format.",
            no_args_is_help=True,
            add_completion=False,
            rich_markup_mode=None,
            pretty_exceptions_enable=False,
            context_settings={"help_option_names": ["-h", "--help"]},
        )
        for command in resolve, explain, score, errors, compare, convert, view, characters, entities, serve:
            # Wrapped again, since Typer would end on Ctrl-C or a closed pipe without a word.
            app.command()(clear_failures()(command))
        app(prog_name="coref-ext")

"""Numbers and tables on standard output."""

import sys
from collections.abc import Iterable, Sequence

from coref_ext.cli.failures import printable

METRIC_LABELS = {
    "muc": "MUC",
    "b_cubed": "B-cubed",
    "ceaf_e": "CEAF-e",
    "ceaf_m": "CEAF-m",
    "blanc": "BLANC",
    "lea": "LEA",
    "mentions": "Mentions",
    "conll": "CoNLL",
    "gap": "GAP",
}


def percent(value: float | None, sign: str = "") -> str:
    """0.8125 as "81.25", or as "+81.25" if `sign` is "+". None is "-"."""
    return "-" if value is None else f"{100 * value:{sign}z.2f}"


def counted(number: int, noun: str) -> str:
    """Such as "1 file" or "1,200 files"."""
    return f"{number:,} {noun}{'s' * (number != 1)}"


def print_table(header: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    """Print names in the first column and figures in the rest. Cells are text, never markup."""
    from rich import box
    from rich.console import Console
    from rich.table import Table
    from rich.text import Text

    table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    table.add_column(header[0], overflow="fold")
    for title in header[1:]:
        table.add_column(title, justify="right", no_wrap=True)
    for row in rows:
        table.add_row(*(Text(printable(cell)) for cell in row))
    # In a file or a pipe, each row stays on one line however long its name.
    console = Console(width=None if sys.stdout.isatty() else 10_000)
    with console.capture() as captured:  # Left to write for itself, Rich exits silently on a closed pipe.
        console.print(table)
    print(captured.get(), end="")

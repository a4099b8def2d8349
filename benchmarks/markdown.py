"""Prints tables as Markdown."""

from collections.abc import Sequence


def print_row(*cells: object) -> None:
    """A float is a share, and is shown in percent: 0.697 as 69.7."""
    print(f"| {' | '.join(f'{100 * cell:.1f}' if isinstance(cell, float) else str(cell) for cell in cells)} |")


def print_table(header: Sequence[str], *rows: Sequence[object]) -> None:
    """After a blank line. `print_row` can add more rows."""
    print()
    for row in (header, ["---"] * len(header), *rows):
        print_row(*row)

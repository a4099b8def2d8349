"""The speed of all that surrounds the network, which is the most that any GPU could give.

JSON lines of raw text go to JSON lines as in `allennlp predict`, with `english-fast`. The network runs once, and what
each of its torch calls gave is kept on disk. From then on each call returns that at once.

Left out: all that happens inside a torch call (launching a kernel, computing, and copying to the device), the
transformer's own Python, loading the model, and writing the output to disk. Everything else runs and is counted, in
batches of a GPU's sizes: reading, word pieces, pruning spans, the pair features' `describe`, decoding trees, building
parses, entities, edits, JSON, and starting any workers. The same text is read several times, so a cache of words
is warmer than it would be on new text.
"""

import argparse
import json
import os
import subprocess
import sys
from contextlib import ExitStack
from itertools import product
from pathlib import Path
from statistics import median
from typing import Any, NamedTuple

from benchmarks.markdown import print_row, print_table
from coref_ext.common.storage import cache_folder, digest_of, fingerprint
from coref_ext.formats.lines import Line
from coref_ext.predictors.batching import line_batches
from coref_ext.resources import read_data

HERE = Path(__file__).parents[2]
# Times through the text in one round. Workers need many batches, or their start and their last wait would show most.
LAPS, LAPS_WITH_WORKERS = 3, 15
OURS = "this checkout"


class Row(NamedTuple):
    """One contender, with or without rewriting."""

    rewrite: bool
    code: str
    workers: int


class Checkout:
    """A process that runs the code and the shipped weights in `folder`. It idles between rounds."""

    def __init__(self, folder: Path, text: str) -> None:
        weights = digest_of(folder / "coref_ext/resources/models/english-fast/weights.safetensors")
        tapes = cache_folder(f"replay/{fingerprint(weights, text)[:16]}")
        command = [sys.executable, "-P", str(Path(__file__).with_name("replayer.py")), str(tapes)]
        environment = os.environ | {"PYTHONPATH": str(folder), "TOKENIZERS_PARALLELISM": "false"}
        self.process = subprocess.Popen(
            command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=environment, text=True
        )
        self.ask(text=text)

    def ask(self, **request: Any) -> dict[str, Any]:
        """Send one request to replayer.py, and wait for its figures."""
        assert self.process.stdin and self.process.stdout
        print(json.dumps(request), file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline() or sys.exit("the replay failed"))


def whole_batches(data: str) -> tuple[str, int]:
    """JSON lines and their number of words. The last batch is dropped, so that each lap is cut at the same places."""
    documents = list(read_data(data))
    values = ({"text": one.as_text.text, "format": one.source.format or "text"} for one in documents)
    *batches, _ = line_batches(Line(number, json.dumps(value)) for number, value in enumerate(values))
    if not batches:
        sys.exit(f"{data} is too short: it must fill more than one batch")
    lines = [line for batch in batches for line in batch]
    return "".join(f"{line.text}\n" for line in lines), sum(len(documents[line.number].words) for line in lines)


def main() -> None:
    """Time each contender in turn, and print the medians of the rounds."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--against", type=Path, metavar="PATH", help="another checkout, to time beside this one")
    parser.add_argument("--data", default="coref://ontogum/dev", help="a corpus, or JSON lines of raw text")
    parser.add_argument("--workers", type=int, nargs="*", default=[1, 2], metavar="N", help="to time beside none")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--profile", type=Path, metavar="FILE", help="then profile one process, and save the stats")
    args = parser.parse_args()

    text, words = whole_batches(args.data)
    with ExitStack() as stack:
        checkouts = {str(args.against): Checkout(args.against, text)} if args.against else {}
        checkouts[OURS] = Checkout(HERE, text)
        for checkout in checkouts.values():
            stack.enter_context(checkout.process)
        contenders = [*((name, 0) for name in checkouts), *((OURS, workers) for workers in args.workers)]
        runs: dict[Row, list[dict[str, Any]]] = {}
        for _, rewrite, (name, workers) in product(range(args.rounds), (False, True), contenders):
            laps = LAPS_WITH_WORKERS * -(-workers // 2) or LAPS
            figures = checkouts[name].ask(rewrite=rewrite, workers=workers, laps=laps)
            runs.setdefault(Row(rewrite, name, workers), []).append(figures)
        if args.profile:
            checkouts[OURS].ask(rewrite=True, workers=0, laps=1, profile=str(args.profile))
    report(runs, words)


def report(runs: dict[Row, list[dict[str, Any]]], words: int) -> None:
    """One process is set against the other checkout, and workers against one process."""

    def speed(row: Row, clock: str) -> float:
        return median(words / run[clock] for run in runs[row])

    clocks = ["Words/s", "Ratio", "Words per CPU second", "Ratio"]
    print_table(["Rewriting", "Code", "Workers", *clocks, "First process's share of CPU, %", "Output's CRC"])
    for row, own in runs.items():
        base = row._replace(workers=0) if row.workers else row._replace(code=next(iter(runs)).code)
        speeds = [(speed(row, clock), speed(base, clock)) for clock in ("seconds", "cpu")]
        cells = (cell for found, other in speeds for cell in (f"{found:,.0f}", f"{found / other:.2f}×"))
        share = median(run["main"] / run["cpu"] for run in own)
        print_row("yes" if row.rewrite else "no", row.code, row.workers, *cells, share, own[0]["crc"])


if __name__ == "__main__":
    main()

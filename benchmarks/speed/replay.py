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
from typing import Any

from benchmarks.markdown import print_table
from coref_ext.common.storage import cache_folder, digest_of, fingerprint
from coref_ext.formats.lines import Line
from coref_ext.predictors.batching import line_batches
from coref_ext.resources import read_data

HERE = Path(__file__).parents[2]
LAPS = 3  # times through the text in one round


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
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--profile", type=Path, metavar="FILE", help="then profile one process, and save the stats")
    args = parser.parse_args()

    text, words = whole_batches(args.data)
    with ExitStack() as stack:
        checkouts = {str(args.against): Checkout(args.against, text)} if args.against else {}
        checkouts["this checkout"] = ours = Checkout(HERE, text)
        for checkout in checkouts.values():
            stack.enter_context(checkout.process)
        runs: dict[tuple[bool, str], list[dict[str, Any]]] = {}
        for _, rewrite, name in product(range(args.rounds), (False, True), checkouts):
            runs.setdefault((rewrite, name), []).append(checkouts[name].ask(rewrite=rewrite, laps=LAPS))
        if args.profile:
            ours.ask(rewrite=True, laps=1, profile=str(args.profile))

    def speed(key: tuple[bool, str], clock: str) -> float:
        return median(words / run[clock] for run in runs[key])

    print_table(
        ["Rewriting", "Code", "Words/s", "Ratio", "Words per CPU second", "Ratio", "Output's CRC"],
        *(
            [
                "yes" if rewrite else "no",
                name,
                *(
                    cell
                    for clock in ("seconds", "cpu")
                    for cell in (
                        f"{speed((rewrite, name), clock):,.0f}",
                        f"{speed((rewrite, name), clock) / speed((rewrite, next(iter(checkouts))), clock):.2f}×",
                    )
                ),
                runs[rewrite, name][0]["crc"],
            ]
            for rewrite, name in runs
        ),
    )


if __name__ == "__main__":
    main()

"""Runs the study. Several copies may run at once: each takes the runs that no other holds."""

import argparse
from contextlib import suppress
from fnmatch import fnmatch
from pathlib import Path

from filelock import FileLock, Timeout

from benchmarks.study.results import (
    RESULTS,
    ROWS,
    Config,
    code_digest,
    digest,
    read_configs,
    read_result,
    write_result,
)
from coref_ext.common.storage import cache_folder


def run_missing(configs: dict[str, Config], folder: Path, code: str) -> None:
    """Train each run that has no result from this config and this `code`, a digest."""
    folder.mkdir(parents=True, exist_ok=True)
    for run, config in configs.items():
        with suppress(Timeout), FileLock(cache_folder("study") / f"{digest(config)}.lock", timeout=0):
            if read_result(folder, run, config, code) is None:
                from benchmarks.study.measure import (
                    train_and_measure,  # torch is not needed once every row has a result
                )

                result = train_and_measure(config)
                write_result(folder, run, config, code, result)
                print(f"{run}: {100 * result['conll_f1']:.2f} after {result['cpu_seconds']} s", flush=True)


def main() -> None:
    """Train the chosen runs, and write the tables and the plot if every run has a result."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.study", description=__doc__)
    parser.add_argument("--only", nargs="*", default=["*"], metavar="RUN", help="such as 'main-*'; none for the tables")
    parser.add_argument("--rows", type=Path, default=ROWS)
    parser.add_argument("--results", type=Path, default=RESULTS)
    parser.add_argument("--docs", type=Path, default=Path(__file__).parent, help="where the tables and the plot go")
    args = parser.parse_args()

    configs = read_configs(args.rows)
    chosen = {run: configs[run] for wanted in args.only for run in configs if fnmatch(run, wanted)}
    run_missing(chosen, args.results, code_digest())
    found = {run: result for run, config in configs.items() if (result := read_result(args.results, run, config))}
    if missing := sorted(configs.keys() - found.keys()):
        print(f"The tables wait for {len(missing)} more runs: {', '.join(missing)}")
        return
    from benchmarks.study.plots import draw
    from benchmarks.study.tables import tables

    (args.docs / "study-results.md").write_text(tables(found), encoding="utf-8")
    draw(found, args.docs / "study.png")


if __name__ == "__main__":
    main()

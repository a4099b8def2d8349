"""Lee's Figure 2, GNNCR's Figure 4, and γ."""

from pathlib import Path

from matplotlib.figure import Figure

from benchmarks.study.results import Result
from benchmarks.study.rows import Row

PRUNERS = {
    "coarse-to-fine": {5: "coarse-to-fine-5", 20: "necr.1", 100: "coarse-to-fine-100"},
    "distance": {5: "distance-5", 20: "distance-20", 100: "lee2017"},
}
LAYERS = ("necr", "without-second-order", "layers-2", "layers-3")


def draw(results: dict[str, Result], path: Path) -> None:
    """Save the three plots as one PNG."""
    figure = Figure(figsize=(10, 3), layout="constrained")
    pruning, layers, gamma = figure.subplots(1, 3)
    for (label, runs), marker in zip(PRUNERS.items(), "os", strict=True):
        pruning.plot(list(runs), [Row.named(run, results).mean for run in runs.values()], marker=marker, label=label)
    pruning.set(xscale="log", xlabel="K, the candidates for each span (two epochs)", ylabel="CoNLL F1")
    pruning.set_xticks(list(runs), list(map(str, runs)))
    pruning.legend()

    layers.plot([Row.named(name, results).mean for name in LAYERS], marker="o")
    layers.set(xlabel="GNN layers (two epochs)", xticks=range(len(LAYERS)))

    gnncr = Row.named("main-gnncr", results)
    ways = {float(way.removeprefix("γ = ")): way for way in gnncr.runs[0]["decoding"] if way.startswith("γ")}
    gamma.plot(list(ways), [100 * gnncr.decoded(way, "conll_f1") for way in ways.values()], marker="o")
    gamma.set(xlabel="γ at decoding time")
    figure.savefig(path, dpi=100, metadata={"Software": None})

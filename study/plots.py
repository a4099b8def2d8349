"""Lee's Figure 2, GNNCR's Figure 4, and γ."""

from pathlib import Path

from matplotlib.figure import Figure

from study.results import Result
from study.rows import Row

PRUNERS = {
    "coarse-to-fine": {5: "coarse-to-fine-5", 20: "necr.1", 100: "coarse-to-fine-100"},
    "distance": {5: "distance-5", 20: "distance-20", 100: "lee2017"},
}
LAYERS = ("necr", "without-second-order", "layers-2", "layers-3")


def draw(results: dict[str, Result], path: Path) -> None:
    figure = Figure(figsize=(10, 3), layout="constrained")
    pruning, layers, gamma = figure.subplots(1, 3)
    for (label, runs), marker in zip(PRUNERS.items(), "os", strict=True):
        pruning.plot(list(runs), [Row.named(run, results).mean for run in runs.values()], marker=marker, label=label)
    pruning.set(xscale="log", xlabel="K, the candidates for each span", ylabel="CoNLL F1")
    pruning.set_xticks(list(runs), list(map(str, runs)))
    pruning.legend()

    scores = [Row.named(name, results).scores for name in LAYERS]
    layers.plot([seeds[0] for seeds in scores], marker="o", label="seed 1")
    others = [(depth, score) for depth, seeds in enumerate(scores) for score in seeds[1:]]
    layers.plot(*zip(*others, strict=True), "x", color="grey", label="other seeds")
    layers.set(xlabel="GNN layers", xticks=range(len(LAYERS)))
    layers.legend()

    gnncr = Row.named("gnncr", results)
    ways = {float(way.removeprefix("γ = ")): way for way in gnncr.runs[0]["decoding"] if way.startswith("γ")}
    gamma.plot(list(ways), [100 * gnncr.decoded(way, "conll_f1") for way in ways.values()], marker="o")
    gamma.set(xlabel="γ at decoding time")
    figure.savefig(path, dpi=100, metadata={"Software": None})

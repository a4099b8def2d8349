"""The results as one Markdown page."""

from collections.abc import Iterable, Sequence
from statistics import mean

from benchmarks.study.results import Result
from benchmarks.study.rows import Row
from coref_ext.evaluation.error_types import ErrorType

SYSTEMS = {
    "Distance pruning, K = 100 (Lee 2017)": "main-distance",
    "NECR": "main-necr",
    "GNNCR": "main-gnncr",
    "NECR with our pruner": "main-our-necr",
    "GNNCR with our three departures": "main-our-gnncr",
}
# (a row, its baseline); None is the row's own scores, decoded greedily.
COMPARISONS = {
    "Coarse-to-fine against distance pruning": ("main-necr", "main-distance"),
    "The same, with our pruner": ("main-our-necr", "main-distance"),
    "GNNCR against NECR": ("main-gnncr", "main-necr"),
    "The same, with our departures": ("main-our-gnncr", "main-our-necr"),
    "Second-order against greedy decoding": ("main-gnncr", None),
    "The same, with our sibling scorer": ("main-our-gnncr", None),
}
COMPARED = ["Difference", "95% interval", "p"]
GNN = "without-second-order.1"
# Each table's first row is its baseline.
ONE_SEED = {
    "More epochs": {
        "NECR with our pruner, five epochs": "main-our-necr.1",
        "The same, eight": "longer-our-necr",
    },
    "Lee's own score, with a better start": {
        "NECR, five epochs": "main-necr.1",
        "The same, with W_c started at zero and the `selection` objective": "taught-necr",
    },
}
TWO_EPOCHS = {
    "Lee's systems": {
        "Lee 2018, order 1 (NECR)": "necr.1",
        "Lee 2018, order 2": "order-2",
        "Lee 2018, order 3": "order-3",
        "Lee 2017": "lee2017",
        "The bilinear score alone": "bilinear",
    },
    "pruning": {
        "Coarse-to-fine, K = 100": "coarse-to-fine-100",
        "Coarse-to-fine, K = 20 (NECR)": "necr.1",
        "Coarse-to-fine, K = 5": "coarse-to-fine-5",
        "Distance, K = 100 (Lee 2017)": "lee2017",
        "Distance, K = 20": "distance-20",
        "Distance, K = 5": "distance-5",
    },
    "depth of the GNN": {"0 (NECR)": "necr.1", "1": GNN, "2": "layers-2", "3": "layers-3"},
    "edges of the GNN": {
        "Soft": GNN,
        "Top 3": "edges-top-3",
        "Hard": "edges-hard",
        "Uniform": "edges-uniform",
        "Soft, forward only": "forward-only",
    },
    "sibling scores": {
        "λ = 0.001 (GNNCR)": "gnncr.1",
        "λ = 0.01": "lambda-0.01",
        "λ = 1": "lambda-1",
        "Sum of arcs": "sum-of-arcs",
        "None": GNN,
        "λ = 0.001, without the GNN": "without-gnn",
    },
}


def table(title: str, header: Sequence[str], lines: Iterable[Sequence[str]]) -> str:
    """A Markdown table under a heading."""
    cells = [header, ["---"] * len(header), *lines]
    return f"## {title}\n\n" + "".join(f"| {' | '.join(line)} |\n" for line in cells)


def difference(row: Row, baseline: Row) -> list[str]:
    """The cells under `COMPARED`, which are empty for the baseline itself."""
    if row == baseline:
        return ["", "", ""]
    found = row.against(baseline)
    low, high = found.interval
    return [f"{found.difference:+.2f}", f"{low:+.2f} to {high:+.2f}", f"{max(found.p_value, 0.001):.3f}"]


def tables(results: dict[str, Result]) -> str:
    """The whole page, from every run's result."""
    necr, gnncr = Row.named("main-necr", results), Row.named("main-gnncr", results)
    parts = [
        "# The study's results\n\n`make study` writes this page from `benchmarks/study/results/`. "
        "[The study](../../docs/results/study.md) gives the method and the verdicts.\n"
        "Scores are on OntoGUM dev. One seed is compared with its first row."
        "\n\n![CoNLL F1 against K, GNN layers and γ](study.png)\n",
        _systems(results),
        _comparisons(results),
        _decoding(gnncr),
        *_errors(necr, gnncr),
    ]
    for title, names in (ONE_SEED | {f"Two epochs: {title}": names for title, names in TWO_EPOCHS.items()}).items():
        rows = [Row.named(name, results) for name in names.values()]
        lines = ([label, f"{row.mean:.2f}", *difference(row, rows[0])] for label, row in zip(names, rows, strict=True))
        parts.append(table(title, ["Seed 1", "CoNLL F1", *COMPARED], lines))
    return "\n".join([*parts, _learning(results)])


def _systems(results: dict[str, Result]) -> str:
    def cells(row: Row) -> list[str]:
        return [
            f"{row.mean:.2f} ± {row.deviation:.2f}",
            ", ".join(f"{score:.2f}" for score in row.scores),
            ", ".join(f"{run['threshold']:g}" for run in row.runs),
            f"{100 * mean(run['candidate_recall'] for run in row.runs):.1f}",
        ]

    header = ["Three seeds, K = 30", "CoNLL F1, mean ± deviation", "Seeds", "Their thresholds", "Candidate recall"]
    return table("Systems", header, ([label, *cells(Row.named(name, results))] for label, name in SYSTEMS.items()))


def _comparisons(results: dict[str, Result]) -> str:
    lines = []
    for label, (name, baseline) in COMPARISONS.items():
        row = Row.named(name, results)
        other = Row.named(baseline, results) if baseline else Row([run["greedy"] for run in row.runs])
        lines.append([label, *difference(row, other)])
    return table("Comparisons", ["Means of three seeds", *COMPARED], lines)


def _decoding(gnncr: Row) -> str:
    return table(
        "Decoding, with no retraining",
        ["GNNCR, mean of three seeds", "CoNLL F1", "Links", "Heads unlike first order's"],
        (
            [way, f"{100 * gnncr.decoded(way, 'conll_f1'):.2f}"]
            + [f"{gnncr.decoded(way, figure):,.0f}" for figure in ("links", "changed")]
            for way in gnncr.runs[0]["decoding"]
        ),
    )


def _errors(necr: Row, gnncr: Row) -> list[str]:
    def counts(row: Row, kind: ErrorType) -> str:
        values = [run["errors"].get(kind.value, 0) for run in row.runs]
        return f"{mean(values):.0f} ({min(values)}–{max(values)})"

    detection = (
        [label, *(f"{value:.2f}" for value in row.metric("mentions"))]
        for label, row in {"NECR": necr, "GNNCR": gnncr}.items()
    )
    errors = ([kind.label, counts(necr, kind), counts(gnncr, kind)] for kind in ErrorType)
    return [
        table("Mention detection", ["Mean of three seeds", "Precision", "Recall", "F1"], detection),
        table("Error types", ["Mean and range of three seeds", "NECR", "GNNCR"], errors),
    ]


def _learning(results: dict[str, Result]) -> str:
    def cells(result: Result) -> list[str]:
        gate, decoding = result.get("gate"), result.get("decoding")
        parts = (result["learning"].get(name) for name in ("antecedent_scorer", "refiner", "sibling_scorer"))
        return [
            *(f"{part['moved']:.1f}, {part['gradient']:.3g}" if part else "" for part in parts),
            f"{gate['mean']:.2f} ± {gate['deviation']:.2f}" if gate else "",
            f"{decoding['eisner start']['changed']:,}" if decoding else "",
        ]

    chosen = {run: one for run, one in results.items() if run.endswith(".1") and {"gate", "decoding"} & one.keys()}
    header = ["Seed 1", "FFNN_a", "The gate", "FFNN_p", "Gate values", "Heads that the decoder changes"]
    return table("Whether the parts learn", header, ([f"`{run[:-2]}`", *cells(one)] for run, one in chosen.items())) + (
        "\nA part's two figures are how far its weights moved, over their norm at the start, and the norm of its "
        "gradient on one\ntraining window at the end. A gate of 0 ignores the message, and one of 1 takes only that.\n"
    )

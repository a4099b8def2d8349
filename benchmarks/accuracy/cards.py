"""Prints the tables of a model card: `python -m benchmarks.accuracy.cards coref://english FOLDER`."""

import argparse
import json
import subprocess
import sys
from collections.abc import Iterator
from hashlib import sha256
from pathlib import Path
from statistics import fmean, mode
from typing import Any

from benchmarks.markdown import print_table
from coref_ext.dataset_readers.passage import Passage
from coref_ext.dataset_readers.variations.typography import unpunctuated
from coref_ext.document import Span
from coref_ext.evaluation.calibration import Judged, calibration_error, confidence_bins, judged_mentions
from coref_ext.evaluation.pairing import pair_documents
from coref_ext.evaluation.report import GENDERS, score_report
from coref_ext.formats.writing import write_file
from coref_ext.resources import read_data
from coref_ext.training.archives.digests import archive_digest, code_digest


def run(program: str, *arguments: str | Path) -> bytes:
    """What one of this environment's commands prints."""
    return subprocess.check_output([Path(sys.executable).parent / program, *arguments])


def predictions(model: str, corpus: str, folder: Path) -> Path:
    """Made once for each model."""
    name = corpus.removeprefix("coref://").replace("/", "-")
    path = folder / f"{name}-{sha256((archive_digest(model) + code_digest()).encode()).hexdigest()[:12]}.jsonl"
    if not path.exists():
        partial = path.with_suffix(".partial")
        run("allennlp", "predict", model, corpus, "--output-file", partial, "--silent")
        partial.rename(path)
    return path


def score(key: str | Path, response: Path, *options: str) -> dict[str, Any]:
    """The report of `coref-ext score` with these options."""
    return json.loads(run("coref-ext", "score", key, response, "--json", *options))


def ontogum(reports: dict[str, dict[str, Any]]) -> None:
    """Print each split's scores, overall and by genre."""
    overall = (
        [split, *(report[name]["f1"] for name in ("muc", "b_cubed", "ceaf_e", "mentions")), report["conll_f1"]]
        for split, report in reports.items()
    )
    print_table(["OntoGUM, F1", "MUC", "B³", "CEAF-e", "Mentions", "CoNLL"], *overall)
    genres = [report["per_genre"] for report in reports.values()]
    print_table(
        ["CoNLL F1 by genre", *reports], *([name, *(one[name]["conll_f1"] for one in genres)] for name in genres[0])
    )


def as_typed(model: str, folder: Path, tidy: float) -> None:
    """Dev in lower case and without punctuation. Its sentences and speakers are still given."""
    key = folder / "unpunctuated.jsonl"
    write_file((unpunctuated(Passage(one), True, set()).document for one in read_data("coref://ontogum/dev")), key)
    found = score(key, predictions(model, str(key), folder))["conll_f1"]
    print(f"\nIn lower case and without punctuation, dev scores {100 * found:.1f}, or {100 * (tidy - found):.1f} less.")


def gap(report: dict[str, Any]) -> None:
    """Print GAP's scores, overall and by gender."""
    rows = ([group, *report[group].values()] for group in ("overall", *GENDERS))
    print_table(["GAP validation", "Precision", "Recall", "F1"], *rows)


def winobias(response: Path) -> None:
    """Print F1 on sentences that follow a stereotype (pro) and that go against it (anti)."""
    pairs = pair_documents(read_data("coref://winobias/dev"), read_data(response))
    groups = {"overall": pairs}
    for gender, pronouns in GENDERS.items():
        groups[gender] = [pair for pair in pairs if pronouns.intersection(map(str.lower, pair.document.words))]
    rows = (
        [group, *(found[kind][side] for kind in ("type1", "type2") for side in ("pro", "anti"))]
        for group, chosen in groups.items()
        for found in [score_report(chosen)["winobias"]]
    )
    print_table(["WinoBias dev, CoNLL F1", "Type 1, pro", "Type 1, anti", "Type 2, pro", "Type 2, anti"], *rows)


def judged_links(corpus: str, response: Path) -> Iterator[Judged]:
    """Each predicted mention's confidence, and whether its link is right."""
    for key, line in zip(read_data(corpus), response.read_text(encoding="utf-8").splitlines(), strict=True):
        found = json.loads(line)
        clusters = [[Span(*span) for span in cluster] for cluster in found["clusters"]]
        confidences = [[mention["confidence"] for mention in entity["mentions"]] for entity in found["entities"]]
        yield from judged_mentions(key.clusters or [], clusters, confidences)


def calibration(response: Path) -> None:
    """Print how often links of each confidence are right."""
    judged = list(judged_links("coref://ontogum/dev", response))
    rows = ([f"{low} to {high}", *figures] for low, high, *figures in confidence_bins(judged))
    print_table(["`confidence`, on OntoGUM dev", "Mentions", "Mean confidence, %", "Right, %"], *rows)
    print(f"\nThe expected calibration error over these bins is {100 * calibration_error(judged):.1f} points.")


def types(response: Path) -> None:
    """An entity is rightly found if most of its mentions are in one entity of the key. Its type is their commonest."""
    right = []
    lines = map(json.loads, response.read_text(encoding="utf-8").splitlines())
    for key, line in zip(read_data("coref://ontogum-typed/dev"), lines, strict=True):
        known = key.labels.annotations or {}
        for cluster, entity in zip(line["clusters"], line["entities"], strict=True):
            spans = {Span(*span) for span in cluster}
            shared = max(map(spans.intersection, key.clusters or []), key=len, default=set())
            gold = [known[span].type for span in sorted(shared) if span in known]
            if "type" in entity and gold and 2 * len(shared) > len(spans):
                right.append(entity["type"] == mode(gold))
    if right:
        print(f"\nOf {len(right)} entities that are rightly found on dev, {fmean(right):.1%} have GUM's type.")


def main() -> None:
    """Predict each corpus, and print every table."""
    parser = argparse.ArgumentParser(prog="python -m benchmarks.accuracy.cards", description=__doc__)
    parser.add_argument("model")
    parser.add_argument("folder", type=Path, help="where the predictions are kept")
    parser.add_argument("--test", action="store_true", help="score OntoGUM's test split too: for a finished model")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)

    def made(corpus: str) -> Path:
        return predictions(args.model, f"coref://{corpus}", args.folder)

    splits = ["dev", "test"] if args.test else ["dev"]
    reports = {split: score(f"coref://ontogum/{split}", made(f"ontogum/{split}"), "--per-genre") for split in splits}
    ontogum(reports)
    as_typed(args.model, args.folder, reports["dev"]["conll_f1"])
    gap(score("coref://gap/dev", made("gap/dev")))
    winobias(made("winobias/dev"))
    calibration(made("ontogum/dev"))
    types(made("ontogum/dev"))


if __name__ == "__main__":
    main()

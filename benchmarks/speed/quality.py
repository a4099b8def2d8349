"""What the fast paths cost in F1, and whether long inputs keep their promises. These need trained weights."""

import random
import re
import threading
from dataclasses import replace
from math import ceil, inf
from typing import Any

import psutil
from more_itertools import chunked

from benchmarks.speed.contender import Job
from benchmarks.speed.ours import load, predict_lines
from benchmarks.speed.setting import Setting
from coref_ext.common import memory as garbage
from coref_ext.document import Document, Span
from coref_ext.evaluation.metrics import Tally
from coref_ext.models.long_documents import Segments
from coref_ext.predictors.predictor import CorefPredictor
from coref_ext.resources.data import find_source, read_data
from coref_ext.text.tokenize import tokenize

LEAVING = "Ottoline Varga runs a small museum . She opened it in 1998 ."
RETURNING = "Years later , Ottoline Varga sold her house ."


def conll_f1(predictor: CorefPredictor, documents: list[Document], segments: int = 1) -> float:
    """CoNLL F1 in percent, with each document cut into this many segments."""
    tallies = []
    for document in documents:
        if segments > 1:
            # What is carried forward shrinks with the segment, or it would hold all that came before.
            words, usual = ceil(len(document.words) / segments), Segments()
            share = words / usual.block_words
            predictor._model.segments = Segments(
                words, ceil(usual.recent_spans * share), ceil(usual.recent_entities * share)
            )
        tallies.append(Tally.of(document.clusters or [], predictor.resolve_documents([document])[0].clusters))
    predictor._model.segments = Segments()
    return 100 * Tally.total(tallies).conll_f1


def name_rejoins(predictor: CorefPredictor, between: Document) -> bool:
    """Whether a name before and after the text `between` is one entity."""
    before, after = tokenize(LEAVING), tokenize(RETURNING)
    back = len(before.words) + len(between.words) + after.words.index("Ottoline")
    (result,) = predictor.resolve_documents([Document(before.sentences + between.sentences + after.sentences)])
    return any({Span(0, 1), Span(back, back + 1)} <= set(cluster) for cluster in result.clusters)


def raw_text_f1(predictor: CorefPredictor, data: str) -> float:
    """From each CoNLL-U file's `# text` lines. A mention off the gold tokens' edges counts as a wrong one."""
    tallies = []
    for path in (path for path in find_source(data).files if path.suffix == ".conllu"):
        (gold,) = read_data(path)
        text = " ".join(re.findall(r"^# text = (.*)", path.read_text(encoding="utf-8"), re.MULTILINE))
        starts, ends, end = {}, {}, 0
        for number, word in enumerate(gold.words):
            start = text.index(word, end)
            end = start + len(word)
            starts[start] = ends[end] = number
        (result,) = predictor.resolve_documents([tokenize(text)])
        found = [
            [Span(starts.get(one.start, end + one.start), ends.get(one.end, end + one.end)) for one in entity.mentions]
            for entity in result.entities
        ]
        tallies.append(Tally.of(gold.clusters or [], found))
    return 100 * Tally.total(tallies).conll_f1


def accuracy(setting: Setting) -> dict[str, Any]:
    """Each figure of the accuracy section, by its label."""
    predictor = load(setting)
    figures: dict[str, Any] = {"F1": conll_f1(predictor, setting.documents)}
    figures["F1 in three blocks"] = conll_f1(predictor, setting.documents, 3)
    if setting.data.startswith("coref://ontogum/"):
        plain = [replace(document, speakers=None, genre=None) for document in setting.documents]
        figures["F1 without speakers or genre"] = conll_f1(predictor, plain)
        figures["F1 from raw text"] = raw_text_f1(predictor, setting.data)
    figures["a name rejoins after 20,000 words"] = name_rejoins(predictor, setting.book(20_000))
    predictor._model.run_in("float32")
    return figures | {"F1 in float32": conll_f1(predictor, setting.documents)}


def stream(setting: Setting, trimmed: bool) -> Job:
    """2,000 documents of 1 to 1,000 words, most of them short. Samples the resident memory as it goes."""
    predictor, chance, book = load(setting), random.Random(0), setting.book(30_000)
    starts = (chance.randrange(29_000) for _ in range(2000))
    documents = [replace(book.excerpt(start, start + ceil(1000 ** chance.random() ** 2)), id=None) for start in starts]

    if not trimmed:
        garbage.TRIM_SECONDS = inf

    def run(some: list[Document]) -> dict[str, Any]:
        process, resident = psutil.Process(), []
        before, done = process.cpu_times(), threading.Event()

        def watch() -> None:
            while not done.wait(0.2):
                resident.append(process.memory_info().rss / 1e9)

        threading.Thread(target=watch, daemon=True).start()
        for part in chunked(some, 250):
            predict_lines(predictor, part)
        done.set()
        after = process.cpu_times()
        user, kernel = after.user - before.user, after.system - before.system
        return {"resident": list(resident), "kernel": kernel / (user + kernel or 1)}

    return Job(documents, run)

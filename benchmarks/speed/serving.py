"""The service against `allennlp predict`, on the same paragraphs: `python -m benchmarks.speed.serving`.

It starts a server of its own on 127.0.0.1. Each client sends its next paragraph as soon as it has an answer.
"""

import argparse
import json
import multiprocessing
import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor, ThreadPoolExecutor
from contextlib import closing, contextmanager
from http.client import HTTPConnection, HTTPException
from itertools import count, cycle, islice
from pathlib import Path
from typing import NamedTuple

import numpy as np
import psutil

import coref_ext
from coref_ext.formats.lines import Line
from coref_ext.predictors.batching import line_batches
from coref_ext.resources import read_data
from coref_ext.server.settings import TOKEN_VARIABLE
from coref_ext.view.layout import spaced

PARAGRAPH_WORDS = 75  # a paragraph ends with the sentence that reaches this


class Answer(NamedTuple):
    """What one request gave, and how long it took."""

    words: int  # 0 for an error
    seconds: float
    memory: int  # the server's resident bytes afterwards


def paragraphs(data: str) -> Iterator[str]:
    """Each as the JSON that is both a request's body and a line for `predict`."""
    for document in read_data(data):
        words: list[str] = []
        for sentence in document.sentences:
            words += sentence
            if len(words) >= PARAGRAPH_WORDS:
                yield json.dumps({"text": spaced(" ".join(words))})
                words = []


def predict_speed(model: str, bodies: list[str]) -> float:
    """Words a second through the steps of `allennlp predict` with `resolve`, after loading and a warm-up."""
    predictor = coref_ext.load(model).predictor
    predictor.resolve = True
    lines = [Line(number, body) for number, body in enumerate(bodies, start=1)]
    predictor.predict_lines(lines[:16])
    words, started = 0, time.perf_counter()
    for batch in line_batches(lines):
        for output in predictor.predict_lines(batch):
            predictor.dump_line(output).encode()
            words += len(output["document"])
    return words / (time.perf_counter() - started)


@contextmanager
def own_server(model: str) -> Iterator[tuple[psutil.Process, int]]:
    """The process and its port."""
    command = [sys.executable, "-m", "coref_ext.cli", "serve", "--model", model, "--port", "0"]
    environment = {name: value for name, value in os.environ.items() if name != TOKEN_VARIABLE}
    with tempfile.TemporaryDirectory() as folder, (log := Path(folder, "log")).open("w") as file:
        server = subprocess.Popen(command, stderr=file, env=environment)
        try:
            while not (ready := re.search(r"at http://127\.0\.0\.1:(\d+)\n", log.read_text())):
                if server.poll() is not None:
                    sys.exit(log.read_text())
                time.sleep(0.2)
            yield psutil.Process(server.pid), int(ready[1])
        finally:
            server.terminate()
            server.wait()


def send_all(server: psutil.Process, port: int, bodies: list[str], clients: int, seconds: float) -> list[Answer]:
    """In the order of their arrival."""
    answers: list[Answer] = []
    numbers, deadline = count(), time.perf_counter() + seconds

    def client(_: int) -> None:
        with closing(HTTPConnection("127.0.0.1", port, timeout=60)) as connection:
            while (number := next(numbers)) < len(bodies) and (started := time.perf_counter()) < deadline:
                try:
                    connection.request("POST", "/resolve", bodies[number].encode())
                    words = len(json.load(connection.getresponse()).get("document", []))
                except (OSError, HTTPException, ValueError):
                    connection.close()
                    words = 0
                answers.append(Answer(words, time.perf_counter() - started, server.memory_info().rss))

    with ThreadPoolExecutor(clients) as pool:
        list(pool.map(client, range(clients)))
    return answers


def main() -> None:
    """Time `predict`, then the service, and print both."""
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.ArgumentDefaultsHelpFormatter)
    parser.add_argument("--model", default="coref://english-fast", help="a shipped model or an archive")
    parser.add_argument("--data", default="coref://ontogum/train", help="the text; it is repeated if it runs out")
    parser.add_argument("--clients", type=int, default=16, help="each keeps one connection")
    parser.add_argument("--requests", type=int, default=5000, help="in all")
    parser.add_argument("--seconds", type=float, default=600, help="stop sending after this long")
    parser.add_argument("--baseline", type=int, default=500, help="how many of the paragraphs `predict` gets")
    args = parser.parse_args()

    bodies = list(islice(cycle(paragraphs(args.data)), args.requests))
    sample = bodies[:: max(1, len(bodies) // args.baseline)][: args.baseline]
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:  # which gives its memory back
        baseline = pool.submit(predict_speed, args.model, sample).result()
    with own_server(args.model) as (server, port):
        send_all(server, port, bodies[: args.clients], args.clients, args.seconds)  # the warm-up
        started = time.perf_counter()
        answers = send_all(server, port, bodies, args.clients, args.seconds)
        seconds = time.perf_counter() - started

    words, latencies, memory = np.array(answers).T
    speed = words.sum() / seconds
    median, slowest = np.percentile(latencies, [50, 99]) * 1000
    fifths = [f"{np.median(part) / 1e6:,.0f}" for part in np.array_split(memory, min(5, len(memory)))]
    print(f"| {args.model}, {args.clients} clients | |\n|---|---|")
    print(f"| Requests | {len(answers):,}, of {words.mean():.0f} words on average |")
    print(f"| Errors | {(words == 0).sum():,} |")
    print(f"| Words a second | {speed:,.0f}: {speed / baseline:.0%} of `predict`'s {baseline:,.0f} |")
    print(f"| Latency, ms | median {median:,.0f}, 99th percentile {slowest:,.0f} |")
    print(f"| Resident MB, median of each fifth of the run | {', '.join(fifths)} |")


if __name__ == "__main__":
    main()

import io
import json
import os
import sys
from functools import cache
from pathlib import Path

import pytest

from coref_ext.cli import resolve
from coref_ext.common import storage
from coref_ext.training.archives import digests

pytestmark = pytest.mark.slow

BEFORE, AFTER = "Zoë Voss said {} won the race.", "Zoë Voss"
FILES = {
    "a.txt": "Results\n\n@",
    "b/c.MD": "---\nby: she\n---\n# Results\n\n@ Run `she`.\n",
    "b/d.html": '<p title="she">@</p>\n',
    "e.vtt": "WEBVTT\n\n00:01.000 --> 00:02.000\n<v Al>@\n",
    "f.srt": "1\n00:00:01,000 --> 00:00:02,000\n@\n",
}
load_once = cache(resolve.load_model)


def before(frame="@"):
    return frame.replace("@", BEFORE.format("she"))


def after(frame="@"):
    return frame.replace("@", BEFORE.format(AFTER))


def files_in(folder):
    return {str(path.relative_to(folder)): path.read_text() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.fixture
def loads(monkeypatch):
    """A note of each time that the command asks for its model."""
    asked = []
    monkeypatch.setattr(resolve, "load_model", lambda *arguments: asked.append(arguments) or load_once(*arguments))
    return asked


@pytest.fixture
def run(coref_ext, loads):
    for name, frame in FILES.items():
        Path("in", name).parent.mkdir(parents=True, exist_ok=True)
        Path("in", name).write_text(before(frame))
    return lambda *arguments: coref_ext("resolve", "--model", "coref://english-fast", *arguments)


def test_a_folder_is_mirrored_and_a_second_run_does_only_what_changed(run, loads):
    Path("in/logo.png").write_bytes(b"\x89PNG")
    Path("in/.hidden.txt").write_text(before())
    first = run("in", "-o", "out")
    assert (first.status, first.out, files_in("out")) == (0, "", {name: after(frame) for name, frame in FILES.items()})
    assert "[4/5] in/b/c.MD: markdown, 1 edit\n" in first.err
    assert first.err.endswith("Resolved 5 files; left out 1 of other kinds\n")

    assert "Resolved 0 files; skipped 5" in run("in", "-o", "out").err
    assert len(loads) == 1
    Path("in/a.txt").write_text(before("@\n"))
    Path("out/e.vtt").unlink()
    assert "Resolved 2 files; skipped 3" in run("in", "-o", "out").err
    assert Path("out/a.txt").read_text() == after("@\n")
    assert "Resolved 5 files;" in run("in", "-o", "out", "--force").err
    run("in", "-o", "out", "--min-confidence", 1)
    assert Path("out/e.vtt").read_text() == before(FILES["e.vtt"])


@pytest.mark.parametrize(
    ("mark", "encoding", "ending", "flags"),
    [
        ("", "utf-8", "\r", []),
        ("\ufeff", "utf-8", "\r\n", ["--encoding", "cp1252"]),
        ("\ufeff", "utf-16-le", "\r\n", []),
        ("\ufeff", "utf-16-be", "\n", []),
        ("", "utf-16-le", "\n", []),
        ("\ufeff", "utf-32-le", "\n", []),
        ("", "cp1252", " \r\n", []),
        ("", "cp850", "\n", ["--encoding", "cp850"]),
    ],
)
def test_files_come_back_byte_for_byte(run, mark, encoding, ending, flags):
    def saved(text):
        return (mark + text.replace("\n", ending)).encode(encoding)

    for name, frame in FILES.items():
        Path("in", name).write_bytes(saved(before(frame)))
    assert run("in", "-o", "out", *flags).status == 0
    assert {name: Path("out", name).read_bytes() for name in FILES} == {
        name: saved(after(frame)) for name, frame in FILES.items()
    }


def test_one_file_goes_to_standard_output_a_file_or_a_folder(run):
    assert run("in/a.txt") == (0, after(FILES["a.txt"]), "")
    run("in/a.txt", "-o", "new/one.txt")
    run("in/a.txt", "-o", "new/more/")
    assert files_in("new") == dict.fromkeys(["one.txt", "more/a.txt"], after(FILES["a.txt"]))


@pytest.mark.parametrize(
    ("text", "flags", "expected"),
    [
        (before(FILES["f.srt"]), [], after(FILES["f.srt"])),
        (before("@\n\n    she won"), ["-", "--format", "markdown"], after("@\n\n    she won")),
        ("Al: I won.\nBo: I lost.", ["--speaker-pronouns"], "Al: Al won.\nBo: Bo lost."),
        ("", [], ""),
    ],
)
def test_standard_input(run, monkeypatch, text, flags, expected):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(text.encode())))
    assert run(*flags) == (0, expected, "")


def test_json_has_edits_that_slice_the_file(run):
    lines = [json.loads(line) for line in run("in", "--json").out.splitlines()]
    assert sorted(line["id"] for line in lines) == [f"in/{name}" for name in FILES]
    for line in lines:
        text, (edit,) = Path(line["id"]).read_text(), line["edits"]
        assert text[: edit["start"]] + AFTER + text[edit["end"] :] == line["resolved"]
    run("in", "--json", "-o", "out")
    assert json.loads(Path("out/a.txt.json").read_text())["resolved"] == lines[0]["resolved"]


def test_the_run_goes_on_past_bad_files(run):
    Path("in/0.txt").write_bytes(b"\xef\xbb\xbfone\ncaf\xe9")
    Path("in/1.md").write_bytes(b"GIF89a\0\0\0")
    Path("in/2.srt").write_text("Not subtitles")
    Path("in/3.txt").symlink_to("gone.txt")
    Path("out/a.txt").mkdir(parents=True)
    status, _, errors = run("in", "-o", "out")
    assert (status, sorted(files_in("out"))) == (1, list(FILES)[1:])
    for message in (
        "in/0.txt, line 2: byte 11 is not valid UTF-8",
        "in/1.md: this is not a text file",
        "in/2.srt, line 1: subtitles must start",
        "in/3.txt: No such file",
        "in/a.txt: cannot write out/a.txt",
        "5 of 9 files could not be resolved",
    ):
        assert f"error: {message}" in errors


def test_output_inside_the_input_is_not_read_on_the_next_run(run):
    for _ in range(2):
        assert run("in", "-o", "in/out").status == 0
    assert sorted(files_in("in/out")) == list(FILES)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("in -o in", "is an input"),
        ("in/a.txt -o in/b/../a.txt", "is an input"),
        ("in/a.txt -o soft.txt", "is an input"),
        ("in/a.txt -o hard.txt", "is an input"),
        ("in -o in/b", "in/b/a.txt is an input"),
        ("in/a.txt in/b/a.txt -o out", "would both go to out/a.txt"),
        ("in", "give it with -o"),
        ("in -o out.md", "out.md names a file"),
        ("- in -o out", "standard input has no name"),
        ("empty -o out", "no file here ends in"),
        ("missing.md", "missing.md: No such file"),
        ("paper.odt", "give its --format"),
        ("in/a.txt --format md", "unknown format 'md'"),
        ("in/a.txt --encoding latin-99", "unknown encoding"),
        ("in/a.txt --min-confidence 50", "from 0 to 1"),
    ],
)
def test_a_mistake_is_one_line_before_the_model_loads(run, loads, arguments, message):
    Path("in/b/a.txt").write_text(before())
    Path("paper.odt").write_text("%PDF")
    Path("empty").mkdir()
    Path("soft.txt").symlink_to("in/a.txt")
    os.link("in/a.txt", "hard.txt")
    everything = files_in(".")
    status, _, errors = run(*arguments.split())
    assert (status, errors.count("\n"), loads, files_in(".")) == (1, 1, [], everything)
    assert message in errors


def mode_of(path):
    return Path(path).stat().st_mode & 0o777


def test_the_users_files_and_edits_are_left_until_forced(run):
    Path("out").mkdir()
    Path("out/a.txt").write_text("mine")
    Path("out/f.srt").write_text(after(FILES["f.srt"]))  # not ours, but what we would write
    status, _, errors = run("in", "-o", "out")
    assert (status, "out/a.txt is left as it is" in errors, "Resolved 4 files" in errors) == (1, True, True)
    Path("out/e.vtt").write_text("edited")
    Path("out/f.srt").write_text("")
    status, _, errors = run("in", "-o", "out")
    assert (status, "out/e.vtt is left as it is, since it has been changed" in errors) == (1, True)
    right = {name: after(frame) for name, frame in FILES.items()}
    assert files_in("out") == right | {"a.txt": "mine", "e.vtt": "edited"}
    assert run("in/a.txt", "-o", "out").status == 1
    assert run("in/a.txt", "-o", "out/a.txt").status == 0  # named outright
    assert (run("in", "-o", "out", "--force").status, files_in("out")) == (0, right)


def test_a_record_with_no_checksum_neither_skips_nor_replaces(run):
    run("in", "-o", "in/out")
    for name in FILES:  # as the first release wrote it
        storage._record_path(Path("in/out", name)).write_text(storage.record_of(Path("in/out", name))[0])
    Path("in/out/a.txt").write_text("edited")
    status, _, errors = run("in", "-o", "in/out")
    assert (status, "earlier release" in errors, "Resolved 4 files" in errors) == (1, True, True)
    assert Path("in/out/a.txt").read_text() == "edited"


@pytest.mark.parametrize("changed", ["package/rules.py", "model/weights.safetensors", "model/vocabulary/genres.txt"])
def test_new_code_or_weights_are_not_skipped(run, monkeypatch, changed):
    monkeypatch.setattr(digests, "PACKAGE", Path("package"))
    monkeypatch.setattr(resolve, "load_model", lambda _, *rest: load_once("coref://english-fast", *rest))
    for name in "model/config.json", changed:
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text("old")
    command = "in/a.txt", "-o", "out/", "--model", "model"
    run(*command)
    Path("model/out.log").write_text("no part of the model")
    assert "skipped 1" in run(*command).err
    Path(changed).write_text("new")
    assert run(*command) == (0, "", "Resolved 1 file\n")


def test_links_lead_neither_in_nor_out(run):
    Path("private").mkdir()
    Path("private/secret.txt").write_text("secret")
    Path("in/leak.txt").symlink_to("../private/secret.txt")
    Path("in/leaks").symlink_to("../private")
    Path("in/alias.txt").symlink_to("a.txt")
    Path("out").mkdir()
    Path("out/a.txt").symlink_to("../private/secret.txt")
    Path("out/e.vtt").symlink_to("../private/new.vtt")
    Path("out/b").symlink_to("../private")
    for flags in [], ["--force"]:
        status, _, errors = run("in", "-o", "out", *flags)
        assert (status, files_in("private")) == (1, {"secret.txt": "secret"})
        assert all(part in errors for part in ("in/leak.txt is left out", "in/leaks is left out", "leads its folder"))
        assert Path("out/a.txt").is_symlink() == (not flags)
    assert sorted(path.name for path in Path("out").iterdir()) == ["a.txt", "alias.txt", "b", "e.vtt", "f.srt"]


def test_an_output_is_as_private_as_its_input(run):
    Path("in/a.txt").chmod(0o600)
    Path("in/b").chmod(0o700)
    run("in", "-o", "out")
    assert [mode_of(f"out/{name}") for name in ("a.txt", "b", "e.vtt")] == [0o600, 0o700, mode_of("in/e.vtt")]
    Path("in/e.vtt").chmod(0o600)
    assert ("skipped 5" in run("in", "-o", "out").err, mode_of("out/e.vtt")) == (True, 0o600)
    Path("named.txt").write_text("old")
    run("in/a.txt", "-o", "named.txt")
    assert mode_of("named.txt") == 0o600


@pytest.mark.parametrize("command", ["convert @ out.conll", "convert @ out --to brat", "view @ -o out.html"])
def test_so_are_those_of_the_other_commands(coref_ext, write, command):
    Path(write("in.jsonl", {"a": [[0, 2]]})).chmod(0o600)
    assert coref_ext(*command.replace("@", "in.jsonl").split()).status == 0
    assert {mode_of(path) & 0o077 for path in Path().glob("out*")} == {0}

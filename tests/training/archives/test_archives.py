"""Each guard, against a harmless archive of our own that tries what it forbids."""

import io
import json
import random
import sys
import tarfile
from pathlib import Path

import pytest
import torch
from allennlp.common.params import with_overrides
from allennlp.models import archival
from safetensors.torch import load, save_file

import coref_ext
from coref_ext.errors import CorefError
from tests.support import FIXTURES, TRAIN, read_lines

pytestmark = pytest.mark.slow

KEPT = FIXTURES / "archives"
TRANSFORMER = "model.word_encoder.transformer"


@pytest.fixture
def members():
    with tarfile.open(KEPT / "format-1.tar.gz") as archive:
        return {member.name: archive.extractfile(member).read() for member in archive if member.isreg()}


@pytest.fixture
def pack(tmp_path):
    def write(members, *extra):
        with tarfile.open(tmp_path / "model.tar.gz", "w:gz", compresslevel=1) as archive:
            for name, content in members.items():
                member = tarfile.TarInfo(name)
                member.size = len(content)
                archive.addfile(member, io.BytesIO(content))
            for member in extra:
                archive.addfile(member)
        return tmp_path / "model.tar.gz"

    return write


def edited(members, name, changes):
    return members | {name: json.dumps(with_overrides(json.loads(members[name]), changes)).encode()}


def refused(path, message):
    with pytest.raises(CorefError, match=f"cannot load .*model.tar.gz: .*{message}"):
        coref_ext.load(path)


@pytest.mark.parametrize("path", [KEPT / "format-1.tar.gz", KEPT / "format-1-small.tar.gz"], ids=lambda path: path.name)
def test_each_format_gives_its_recorded_output_offline(path, members, tmp_path, monkeypatch):
    prefix, whole = "word_encoder.transformer.encoder.", load(members["weights.safetensors"])
    base = {name.removeprefix(prefix): weight for name, weight in whole.items() if name.startswith(prefix)}
    (tmp_path / "tiny").mkdir()
    save_file(base, tmp_path / "tiny/model.safetensors")  # for the small form
    monkeypatch.setenv("COREF_ENCODERS", str(tmp_path))
    monkeypatch.setattr("socket.socket.connect", lambda *_: pytest.fail("the network was used"))
    predictor = coref_ext.load(path, cuda_device=-1).predictor
    results = predictor.predict_batch_json(read_lines((FIXTURES / "sample.jsonl").read_text()))
    expected = read_lines(path.with_name(path.name.replace("-small", "").replace(".tar.gz", ".jsonl")).read_text())
    for result in results:  # the keys that were added after format 1
        for key in ("quotations", "raw", "speakers", "sentence_starts", "mention_heads", "genre", "language"):
            result.pop(key, None)
        for entity in result["entities"]:
            del entity["aliases"]
    for result in (*results, *expected):
        mentions = [mention for entity in result["entities"] for mention in entity["mentions"]]
        result["confidences"] = [mention.pop("confidence") for mention in mentions]
    assert results == [one | {"confidences": pytest.approx(one["confidences"], abs=0.002)} for one in expected]


def test_a_new_archive_has_the_kept_ones_members_and_is_not_compressed(archive, members):
    with tarfile.open(archive) as written:
        files = [member for member in written if member.isreg()]
    assert {member.name for member in files} == set(members)
    assert archive.stat().st_size > sum(member.size for member in files)


def test_allennlps_own_archiving_would_leave_the_encoder_out(archive, tmp_path):
    refused(archival.archive_model.__wrapped__(archive.parent, archive_path=tmp_path), "no folder 'encoder'")


def test_a_runs_folder_loads_too(archive):
    assert coref_ext.load(archive.parent).resolve("Mara said she won the race.").clusters


def test_a_failed_write_leaves_the_earlier_archive(archive, tmp_path, monkeypatch):
    (tmp_path / "model.tar.gz").write_text("earlier")
    monkeypatch.setattr(tarfile.TarFile, "addfile", lambda *_: (_ for _ in ()).throw(OSError("disk full")))
    with pytest.raises(OSError, match="disk full"):
        archival.archive_model(archive.parent, archive_path=tmp_path)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_a_newer_format(members, pack):
    refused(pack(edited(members, "coref_ext.json", {"format": 2})), "format is 2.*upgrade")


@pytest.mark.parametrize("key", ["model.type", "model.antecedent_scorer.features.0", "dataset_reader.type"])
def test_a_class_outside_the_registry_is_never_imported(members, pack, key, tmp_path, monkeypatch):
    (tmp_path / "harmless.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w').close()")
    monkeypatch.syspath_prepend(tmp_path)
    path = pack(edited(members, "config.json", {key: "harmless.Part"}))
    refused(path, "'harmless.Part', which is not a registered")
    assert not (tmp_path / "ran").exists()
    with pytest.raises(Exception, match="unable to find class"):
        archival.load_archive.__wrapped__(path)
    assert (tmp_path / "ran").exists()
    del sys.modules["harmless"]


def test_nor_by_evaluate(members, pack, allennlp):
    path = pack(edited(members, "config.json", {"validation_data_loader.type": "harmless.Part"}))
    assert "not a registered DataLoader" in allennlp("evaluate", path, TRAIN)[2]


@pytest.mark.parametrize(
    ("name", "changes", "message"),
    [
        ("config.json", {f"{TRANSFORMER}.config_overrides": {"trust_remote_code": True}}, "trust_remote_code"),
        ("config.json", {f"{TRANSFORMER}.serialization_dir": "elsewhere"}, "serialization_dir"),
        ("config.json", {"model": {"type": "from_archive", "archive_file": "other.tar.gz"}}, "archive_file"),
        ("config.json", {"model.refiner": {"_pretrained": {"module_path": "a"}}}, "_pretrained"),
        ("config.json", {"model.word_encoder.token_embedders": {"e": {"weight_file": "w"}}}, "e.weight_file to 'w'"),
        ("config.json", {"dataset_reader.token_indexers": {"t": {"model_name": "."}}}, "model_name to '.'"),
        ("config.json", {"model.mention_detector.hidden_dims": [4_000_000]}, "far larger"),
        ("config.json", {"dataset_reader.tokenizer": {"language": "harmless"}}, "language to 'harmless'"),
        ("config.json", {"dataset_reader.t": {"tokenizer_kwargs": {"vocab": "."}}}, "vocab to '.'"),
        ("encoder/config.json", {"configuration_files": ["config.5.0.json"]}, "configuration_files"),
        ("encoder/config.json", {"auto_map": {"AutoModel": "harmless.Model"}}, "auto_map"),
        ("encoder/config.json", {"attn_implementation": "some/kernel"}, "attn_implementation"),
        ("coref_ext.json", {"files": {"model.a_file": "../outside"}}, "outside its folder"),
    ],
)
def test_a_config_that_reaches_too_far(members, pack, name, changes, message):
    refused(pack(edited(members, name, changes)), message)


@pytest.mark.parametrize("reads", ["std.extVar('HOME')", "importstr 'harmless.txt'"])
def test_a_config_in_jsonnet(members, pack, reads):
    refused(pack(members | {"config.json": members["config.json"] + f" + {{ note: {reads} }}".encode()}), "plain JSON")


def test_only_plain_tensors_are_unpickled(members, pack, tmp_path):
    class Touch:
        def __reduce__(self):
            return Path.touch, (tmp_path / "ran",)

    def pickled(state):
        buffer = io.BytesIO()
        torch.save(state, buffer)
        return members | {"weights.th": buffer.getvalue()}

    state = load(members.pop("weights.safetensors"))
    assert coref_ext.load(pack(pickled(state))).resolve("Mara said she won the race.").clusters
    huge = {"model.mention_detector.hidden_dims": [4_000_000]}
    refused(pack(edited(pickled(state), "config.json", huge)), "far larger")
    refused(pack(pickled(state | {"extra": Touch()})), "more than plain tensors")
    assert not (tmp_path / "ran").exists()


def test_members_that_escape(members, pack, tmp_path, monkeypatch):
    (tmp_path / "temporary").mkdir()
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "temporary"))
    for name in ("../../escaped", str(tmp_path / "escaped")):
        refused(pack(members | {name: b"harmless"}), "lies outside its folder")
    link = tarfile.TarInfo("link")
    link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path)
    refused(pack(members, link), "is a link")
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["model.tar.gz", "temporary"]


def test_sizes_past_the_limits(members, pack, monkeypatch):
    monkeypatch.setattr("coref_ext.common.limits.MAX_UNPACKED_BYTES", 1_000_000)
    refused(pack(members | {"zeros": bytes(20_000_000)}), "unpacks to more than")
    refused(pack(members | {"config.json": members["config.json"] + b" " * 4_000_000}), "larger than the limit")
    monkeypatch.setattr("coref_ext.common.limits.MAX_ARCHIVE_MEMBERS", 5)
    refused(pack(members), "more than the limit of 5 members")


def test_a_damaged_archive(archive, members, pack, tmp_path):
    content = archive.read_bytes()
    middle = len(content) * 3 // 4
    for damaged in (content[:middle], content[:middle] + b"0123" + content[middle + 4 :]):
        (tmp_path / "model.tar.gz").write_bytes(damaged)
        refused(tmp_path / "model.tar.gz", "damaged")
    refused(pack(members | {"weights.safetensors": b"nothing"}), "header")
    refused(pack({"notes.txt": b""}), "no config.json")


def test_a_folder_with_a_link(archive, tmp_path):
    (tmp_path / "model.tar.gz").mkdir()
    (tmp_path / "model.tar.gz/config.json").symlink_to(archive.parent / "config.json")
    refused(tmp_path / "model.tar.gz", "'config.json' is a link")


@pytest.mark.parametrize("seed", range(30))
def test_a_mangled_archive_loads_or_is_refused_in_one_line(seed, members, pack, allennlp):
    chance = random.Random(seed)
    name = chance.choice(sorted(members))
    content, place = members[name], chance.randrange(min(len(members[name]) + 1, 3000))
    mangled = [None, b"", b"[]", b"{}", content[:place], content[:place] + chance.randbytes(2) + content[place + 2 :]]
    members[name] = chance.choice(mangled)
    path = pack({name: content for name, content in members.items() if content is not None})
    status, output, errors = allennlp("predict", path, TRAIN)
    assert (status, len(read_lines(output))) in [(0, 4), (1, 0)]
    assert status == 0 or errors.splitlines()[-1].startswith("error: ")

"""Files as LibreOffice writes them, and ours as it reads them."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest
from lxml import etree

from coref_ext.containers.opening import open_file
from coref_ext.errors import InputError
from tests.containers.support import SHE, blocks, written

pytestmark = pytest.mark.slow

REPORT = Path(__file__).with_name("report.fodt")
NOTE = "Mara Voss kept each letter that she sent."


def paragraphs(path):
    """Of an ODF file, in order, with each note and box after its paragraph."""
    root = etree.parse(path).find(".//{*}body")
    found = []
    for one in root.iter("{*}p", "{*}h"):
        if not list(one.iterancestors("{*}tracked-changes")):
            depth = len(one.xpath("ancestor::*[local-name()='p']")) + 1
            path = f".//text()[count(ancestor::*[local-name()='p' or local-name()='h'])={depth}]"
            own = [text for text in one.xpath(path) if not text.getparent().tag.endswith("citation")]
            found.append(" ".join("".join(own).replace("\xad", "").split()))
    return list(filter(None, found))


@pytest.fixture(scope="module")
def convert(tmp_path_factory):
    if not shutil.which("soffice"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("needs LibreOffice Writer")
    profile = f"-env:UserInstallation={tmp_path_factory.mktemp('profile').as_uri()}"

    def convert(format, *paths):
        folder = tmp_path_factory.mktemp("converted")
        command = ["soffice", profile, "--headless", "--convert-to", format, "--outdir", folder, *paths]
        subprocess.run(command, check=True, capture_output=True, timeout=300)
        return [folder / f"{path.stem}.{format.partition(':')[0]}" for path in paths]

    return convert


def test_word(convert, tmp_path):
    (source,) = convert("docx", REPORT)
    before = paragraphs(REPORT)
    found = blocks(next(open_file(source).parts()))
    assert [text.replace("\xad", "") for *_, text in found] == before
    assert (found[0][0], found[-1][0]) == ("heading", "cell")

    paths = [tmp_path / "plain.docx", tmp_path / "tracked.docx"]
    for path in paths:
        path.write_bytes(written(open_file(source, track_changes=path.stem == "tracked"), "Zoë"))
    plain, tracked = convert("fodt", *paths)
    accepted = [text.replace("sheZoë", "Zoë") for text in paragraphs(tracked)]
    assert paragraphs(plain) == accepted == [SHE.sub("Zoë", text) for text in before]
    for kind in "insertion", "deletion":
        ours = f"//*[local-name()='{kind}'][.//*[local-name()='creator']='coref-ext']"
        assert not etree.parse(plain).xpath(ours)
        assert len(etree.parse(tracked).xpath(ours)) == len(SHE.findall(" ".join(before)))


def test_pdf(convert):
    (source,) = convert("pdf", REPORT)
    found = [text for *_, text in blocks(next(open_file(source).parts()))]
    assert [text for text in found if NOTE not in text] == [text for text in paragraphs(REPORT) if text != NOTE]
    assert sum(NOTE in text for text in found) == 1


def test_a_locked_pdf(convert):
    options = '{"EncryptFile":{"type":"boolean","value":"true"},"DocumentOpenPassword":{"type":"string","value":"x"}}'
    (source,) = convert(f"pdf:writer_pdf_Export:{options}", REPORT)
    with pytest.raises(InputError, match="locked with a password"):
        written(open_file(source))

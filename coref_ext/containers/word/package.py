"""The zip file, and the XML parts in it that hold text."""

import codecs
import io
import posixpath
import zipfile
import zlib
from collections.abc import Collection
from typing import Any, TypeAlias

from coref_ext.common import limits
from coref_ext.errors import InputError, needs_extra

with needs_extra("docx"):
    from lxml import etree

Element: TypeAlias = Any
_OLE = b"\xd0\xcf\x11\xe0"  # Word saves a file with a password in its old format's wrapper
_DAMAGE = zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError, RuntimeError, ValueError, OSError


class Package:
    """`trees` has the root of "document" and, if they are there, of "footnotes", "endnotes" and "styles"."""

    def __init__(self, content: bytes) -> None:
        if content.startswith(_OLE):
            raise InputError("it is locked with a password, or is in the old .doc format: save it as a plain .docx")
        self.content = content
        self.paths: dict[str, str] = {}
        self.trees: dict[str, Element] = {}
        self._xml_bytes = self._xml_nodes = 0
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(content))
            self._check()
            self._read()
        except InputError:
            raise
        except (*_DAMAGE, etree.XMLSyntaxError) as error:
            raise InputError(f"this is not a Word file, or it is damaged ({str(error)[:200]})") from None

    def saved(self, changed: Collection[str]) -> bytes:
        """The file, with these `trees` as they now are. Every other member stays as it was."""
        if not changed:
            return self.content
        trees = {self.paths[name]: self.trees[name].getroottree() for name in changed}
        with zipfile.ZipFile(result := io.BytesIO(), "w") as saved:
            saved.comment = self._zip.comment
            for member in self._zip.infolist():
                if (tree := trees.get(member.filename)) is None:
                    content = self._zip.read(member)
                else:
                    content = etree.tostring(tree, encoding="UTF-8", xml_declaration=True, standalone=True)
                copy = zipfile.ZipInfo(member.filename, member.date_time)
                copy.create_system, copy.external_attr = member.create_system, member.external_attr
                saved.writestr(copy, content, member.compress_type)
        return result.getvalue()

    def _check(self) -> None:
        """zipfile unpacks no more than a member's stated size, so the sum of those is a true bound."""
        members = self._zip.infolist()
        if len(members) > limits.MAX_ARCHIVE_MEMBERS:
            raise InputError(f"it holds more than the limit of {limits.MAX_ARCHIVE_MEMBERS:,} files")
        if (size := sum(member.file_size for member in members)) > limits.MAX_FILE_BYTES:
            raise InputError(f"it unpacks to {size:,} bytes, and the limit is {limits.MAX_FILE_BYTES:,}")
        if any(member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED) for member in members):
            raise zipfile.BadZipFile("Word does not compress in this way")
        if len({member.filename for member in members}) < len(members):
            raise zipfile.BadZipFile("two of its members have one name")
        if damaged := self._zip.testzip():
            raise zipfile.BadZipFile(f"{damaged} fails its checksum")

    def _read(self) -> None:
        main = self._related("").get("officeDocument")
        root = self._parse(main) if main else None
        if main is None or root is None or not root.tag.endswith("}document"):
            raise zipfile.BadZipFile("it holds no Word document")
        self.paths["document"], self.trees["document"] = main, root
        for name, path in self._related(main).items():
            if name in ("footnotes", "endnotes", "styles"):
                self.paths[name], self.trees[name] = path, self._parse(path)

    def _related(self, path: str) -> dict[str, str]:
        """The members that a member links to, by the kind of link."""
        folder, name = posixpath.split(path)
        members = {member.lower(): member for member in self._zip.namelist()}
        listing = members.get(posixpath.join(folder, "_rels", f"{name}.rels").lower())
        targets = {
            link.get("Type", "").rpartition("/")[2]: posixpath.join(folder, link.get("Target", ""))
            for link in (self._parse(listing).iterfind("{*}Relationship") if listing else [])
        }
        found = {kind: members.get(posixpath.normpath(target).lstrip("/").lower()) for kind, target in targets.items()}
        return {kind: member for kind, member in found.items() if member}

    def _parse(self, path: str) -> Element:
        self._xml_bytes += self._zip.getinfo(path).file_size
        if self._xml_bytes > limits.MAX_XML_BYTES:
            raise InputError(f"its text unpacks to more than the limit of {limits.MAX_XML_BYTES:,} bytes of XML")
        xml = self._zip.read(path)
        self._xml_nodes += sum(map(xml.count, b"<=&"))  # each tag, attribute or entity has one of these
        if self._xml_nodes > limits.MAX_XML_NODES:
            raise InputError(f"its XML has more than the limit of {limits.MAX_XML_NODES:,} tags and attributes")
        # The format allows UTF-8 and UTF-16. In another encoding, the count could be wrong.
        encoding = None if xml.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)) else "utf-8"
        root = etree.fromstring(xml, etree.XMLParser(encoding=encoding, resolve_entities=False, no_network=True))
        if root.getroottree().docinfo.doctype:
            raise zipfile.BadZipFile(f"{path} has a DOCTYPE, which Word forbids")
        return root


def tag_of(element: Element) -> str:
    """An element's name without its namespace, which differs between Word's strict and usual forms."""
    return element.tag.rpartition("}")[2] if isinstance(element.tag, str) else ""


def qualified(element: Element, name: str) -> str:
    """`name` in the namespace of `element`."""
    return f"{element.tag.rpartition('}')[0]}}}{name}"


def value_of(parent: Element, path: str) -> str | None:
    """The value of a property such as "pPr/pStyle". It is "on" for a bare switch, and None if absent."""
    found = parent.find("/".join(f"{{*}}{step}" for step in path.split("/")))
    return None if found is None else str(found.get(qualified(found, "val"), "on"))

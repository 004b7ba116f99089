"""Every format of a file, and how one is known: by its name, or else by its first bytes."""

import functools
import importlib
import re
from collections.abc import Callable, Iterator

from schemas.settings import Settings

from . import fields, fns, json_files, plain_text, reuters21578, tables
from .items import Entry, Skipped
from .json_records import DIALECTS
from .unpacking import Member

Reader = Callable[[Member, Settings], Iterator[Entry]]


def _needing_lxml(module: str) -> Reader:
    return lambda member, settings: importlib.import_module(module, __package__).read(member, settings)


FORMATS: dict[str, Reader] = {
    "jsonl": functools.partial(json_files.read, lines=True),
    "json": json_files.read,
    **{name: functools.partial(json_files.read, parser=dialect.parse) for name, dialect in DIALECTS.items()},
    "fields": functools.partial(json_files.read, parser=fields.parse),
    **dict.fromkeys(["xml", "newsml-g2", "nitf", "rcv1", "rss", "atom"], _needing_lxml(".xml_documents")),
    "reuters21578": reuters21578.read,
    "csv": tables.read,
    "tsv": tables.read,
    "text": plain_text.read,
    "html": _needing_lxml(".web_page"),
    "fns": fns.read,
}

_SUFFIXES = {
    "jsonl": "jsonl ndjson",
    "json": "json ninjs",
    "xml": "xml rss rdf atom nitf",
    "reuters21578": "sgm sgml",
    "csv": "csv tsv tab",
    "text": "txt text",
    "html": "html htm xhtml",
}
_FORMAT_BY_SUFFIX = {suffix: format for format, suffixes in _SUFFIXES.items() for suffix in suffixes.split()}
_FIRST_BYTES = re.compile(
    rb"(?:\xef\xbb\xbf)?\s*(?:"
    rb"(?P<json>\{\s*\"|\[\s*\{)"
    rb"|(?P<reuters21578><!DOCTYPE lewis|<REUTERS )"
    rb"|(?P<html>(?:<\?xml[^<>]*>\s*)?(?i:<!doctype html|<html[\s>]))"
    rb"|(?P<xml><\?xml|<(?:rss|feed|rdf:RDF|nitf|newsitem|newsItem|newsMessage)[\s>]))"
)
_COMPRESSION_SUFFIX = re.compile(r"(?:\.(?:gz|xz|bz2))+$")
_MEDIA = re.compile(r".*\.(?:jpe?g|png|gif|webp|svg|ico|tiff?|mp3|mp4|mov|wav)")
_COMPANION = re.compile(
    r"\._.*|\.[\w-]+|thumbs\.db|desktop\.ini|.*\.(?:dtd|xsd|xslt?|css|js|md5|sha256)"
    r"|(?:readme|licen[cs]e|copying|changelog|md5sums?|sha\d+sums)(?:\.(?:txt|md|rst|html))?"
    r"|all-\w+-strings\.lc\.txt|cat-descriptions_\d+\.txt"  # Reuters-21578's.
    r"|(?:topic|region|industry)_codes\.\w+"  # RCV1's.
)


def format_of(member: Member, chosen: str | None) -> str | Skipped | None:
    """None if it cannot be told."""
    name = _COMPRESSION_SUFFIX.sub("", member.name.replace("\\", "/").rpartition("/")[2].lower())
    by_name = _FORMAT_BY_SUFFIX.get(name.rpartition(".")[2])
    folder = fns.folder_of(member.name) if by_name == "text" else None
    if not member.was_named:
        if _MEDIA.fullmatch(name):
            return Skipped("media")
        if _COMPANION.fullmatch(name) or not (member.head or by_name):
            return Skipped("control")
    if folder == fns.SUMMARIES and chosen in (None, "fns"):
        return Skipped("control")
    if chosen or by_name not in (None, "text"):
        return chosen or by_name
    if folder == fns.REPORTS:
        return "fns"
    found = _FIRST_BYTES.match(member.head)
    return found.lastgroup if found else by_name

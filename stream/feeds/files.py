"""Opens files and archives, and hands each to the reader of its format."""

import gzip
import io
import sys
import tarfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from io import BufferedIOBase
from pathlib import Path
from typing import cast

from schemas.records import DeadLetter
from schemas.settings import Settings
from stream.runtime.dead_letters import dead_letter
from stream.runtime.errors import CannotRun, Rejected

from . import json_lines, reuters21578
from .items import Item

Reader = Callable[[BufferedIOBase, str], Iterator[Item | DeadLetter]]

FORMATS: dict[str, Reader] = {"jsonl": json_lines.read, "reuters21578": reuters21578.read}
_SUFFIXES = {".jsonl": "jsonl", ".ndjson": "jsonl", ".sgm": "reuters21578"}
_ARCHIVES = (".tar.gz", ".tgz")
_STANDARD_INPUT = Path("-")


class Inputs:
    """The records of some files, in order. What can be known to fail does so when this is made, before any work."""

    def __init__(self, paths: Sequence[Path], settings: Settings, format_name: str | None = None) -> None:
        if format_name and format_name not in FORMATS:
            raise CannotRun(f"--format is one of {', '.join(FORMATS)}, not {format_name!r}")
        self.paths, self._format = paths, format_name
        self._settings = settings
        self.bytes_read = 0
        self.skipped = 0
        for path in paths:
            if path == _STANDARD_INPUT:
                continue
            if not path.exists() or path.is_dir():
                raise CannotRun(f"cannot read {path}: {'it is a folder' if path.is_dir() else 'there is no such file'}")
            if not (format_name or _format_of(path.name) or path.name.lower().endswith(_ARCHIVES)):
                raise CannotRun(f"cannot tell the format of {path}: give --format, one of {', '.join(FORMATS)}")
        self.total_bytes = sum(path.stat().st_size for path in paths) if all(map(Path.is_file, paths)) else None

    def __iter__(self) -> Iterator[Item | DeadLetter]:
        for path in self.paths:
            try:
                yield from self._read(path)
            except (OSError, EOFError, zlib.error, tarfile.TarError) as error:
                yield dead_letter(
                    Rejected("undecodable", f"the rest cannot be read: {error}"), "reader", str(path), b""
                )

    def _read(self, path: Path) -> Iterator[Item | DeadLetter]:
        if path == _STANDARD_INPUT:
            yield from FORMATS[self._format or "jsonl"](_standard_input(), "standard input")
            return
        with path.open("rb") as file:
            before, is_archive = self.bytes_read, path.name.lower().endswith(_ARCHIVES)
            for item in self._read_archive(file, path) if is_archive else self._read_file(file, str(path)):
                self.bytes_read = before + (file.tell() if self.total_bytes else 0)
                yield item

    def _read_file(self, file: BufferedIOBase, name: str) -> Iterator[Item | DeadLetter]:
        reader = FORMATS[self._format or _format_of(name) or "jsonl"]
        return reader(gzip.GzipFile(fileobj=file) if name.lower().endswith(".gz") else file, name)

    def _read_archive(self, file: BufferedIOBase, path: Path) -> Iterator[Item | DeadLetter]:
        found = False
        # tarfile's own decompression ignores the checksum, and takes some truncated files for whole ones.
        with gzip.GzipFile(fileobj=file) as plain, tarfile.open(fileobj=plain, mode="r:") as archive:
            for member in archive:
                # Reuters-21578 also holds notes and a DTD; macOS adds a "._" twin to each file.
                if member.isfile() and _format_of(member.name) and not Path(member.name).name.startswith("._"):
                    found = True
                    content = cast(BufferedIOBase, archive.extractfile(member))
                    yield from self._read_file(content, f"{path}/{member.name}")
            while plain.read(1 << 16):
                pass
        if not found:
            rejection = Rejected("invalid", f"the archive holds no file that ends in {', '.join(_SUFFIXES)}")
            yield dead_letter(rejection, "reader", str(path), b"")


def _standard_input() -> BufferedIOBase:
    """Not `sys.stdin.buffer`: Python aborts at exit if a thread is still waiting on that one."""
    return io.BufferedReader(io.FileIO(sys.stdin.fileno(), closefd=False))


def _format_of(name: str) -> str | None:
    return _SUFFIXES.get(Path(name.lower().removesuffix(".gz")).suffix)

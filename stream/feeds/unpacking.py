"""Walks folders, archives and compressed files down to the plain files in them, as streams."""

import bz2
import gzip
import io
import itertools
import lzma
import re
import sys
import tempfile
from collections.abc import Callable, Generator, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from stream.runtime.errors import Rejected

from .streams import CHUNK_BYTES, Chunks, as_file, chunks_of
from .tar import tar_members
from .zip import zip_members

STANDARD_INPUT = Path("-")
MOST_LAYERS = 6
MOST_EXPANSION = 500
FREE_EXPANSION_BYTES = 50_000_000

_FREE_BYTES_A_MEMBER = 4096
_MOST_OVERRUNS = 3
_XZ_MEMORY_BYTES = 1 << 27  # Twice what `xz -9` needs.
_ZIP_IN_MEMORY_BYTES = 1 << 23
_TAR_BLOCK = 512
_ZIP_MARKS = b"PK\x03\x04", b"PK\x05\x06"
_OFFICE_ZIPS = ".xlsx", ".docx", ".pptx", ".ods", ".odt"
_TOOL_FOLDERS = ".git", ".hg", ".svn", ".ipynb_checkpoints"
_BZIP2_MARK = re.compile(rb"BZh[1-9](?:1AY&SY|\x17rE8P)")


@dataclass(slots=True)
class Member:
    """A plain file. Read it before asking for the next."""

    name: str
    head: bytes
    chunks: Chunks
    """All of it, `head` included."""
    was_named: bool
    """By the user, rather than found in a folder or an archive."""


@dataclass(slots=True)
class Unreadable:
    name: str
    error: Exception


class Walk:
    def __init__(self) -> None:
        self.bytes_read = 0
        self._file_began = self._expanded = self._overruns = 0

    def members(self, path: Path) -> Generator[Member | Unreadable, None, None]:
        if path != STANDARD_INPUT and path.is_dir():
            for found in files_under(path):
                yield from [found] if isinstance(found, Unreadable) else self._file(found, was_named=False)
        else:
            yield from self._file(path, was_named=True)

    def _file(self, path: Path, was_named: bool) -> Iterator[Member | Unreadable]:
        name = "standard input" if path == STANDARD_INPUT else str(path)
        self._file_began, self._expanded, self._overruns = self.bytes_read, 0, 0
        try:
            with _open(path) as file:
                size = path.stat().st_size if path != STANDARD_INPUT and file.seekable() else 0
                if size and _is_zip(name, file.peek(4)):  # Read in place: only a stream needs a copy.
                    yield from self._zip(name, file, 1, size_on_disk=size)
                else:
                    yield from self._unpack(name, self._counted(chunks_of(file)), 0, was_named)
            self.bytes_read = max(self.bytes_read, self._file_began + size)
        except Exception as error:
            yield Unreadable(name, error)

    def _unpack(self, name: str, chunks: Chunks, layers: int, was_named: bool) -> Iterator[Member | Unreadable]:
        try:
            if layers > MOST_LAYERS:
                raise Rejected("too_large", f"it lies under more than {MOST_LAYERS} layers of archive and compression")
            head = _head(chunks)
            chunks = itertools.chain([head], chunks)
            if decompress := _decompressor(head):
                yield from self._unpack(name, self._limited(decompress(chunks)), layers + 1, was_named)
            elif head[257:263] in (b"ustar\0", b"ustar "):
                for member, content in tar_members(chunks):
                    if layers <= 1:  # Headers and padding compress to almost nothing.
                        self._expanded -= _FREE_BYTES_A_MEMBER
                    yield from self._unpack(f"{name}/{member}", content, layers + 1, False)
            elif _is_zip(name, head):
                # A zip's index is at its end, and a stream cannot go back from there.
                with tempfile.SpooledTemporaryFile(_ZIP_IN_MEMORY_BYTES) as copy:
                    for chunk in chunks:
                        copy.write(chunk)
                    yield from self._zip(name, copy, layers + 1)
            else:
                yield Member(name, head, chunks, was_named)
        except Exception as error:  # Each library has errors of its own for a damaged file.
            yield Unreadable(name, error)

    def _zip(self, name: str, file: IO[bytes], layers: int, size_on_disk: int = 0) -> Iterator[Member | Unreadable]:
        for member, content in zip_members(file):
            if size_on_disk:  # Members can overlap, to claim more bytes than the file has.
                self.bytes_read = min(self.bytes_read + member.compress_size, self._file_began + size_on_disk)
            if _expands_too_far(member.compress_size, member.file_size):
                yield Unreadable(f"{name}/{member.filename}", _overrun())
            else:
                yield from self._unpack(f"{name}/{member.filename}", self._limited(content), layers, False)

    def _counted(self, chunks: Chunks) -> Chunks:
        for chunk in chunks:
            self.bytes_read += len(chunk)
            yield chunk

    def _limited(self, chunks: Chunks) -> Chunks:
        """All layers of a file share one allowance, so that nesting cannot multiply it."""
        own = 0
        for chunk in chunks:
            own += len(chunk)
            self._expanded += len(chunk)
            if _expands_too_far(self.bytes_read - self._file_began, self._expanded):
                self._overruns += 1
                if self._overruns < _MOST_OVERRUNS:  # The archive's other members are not to blame.
                    self._expanded -= own
                raise _overrun()
            yield chunk


def files_under(folder: Path, above: frozenset[Path] = frozenset()) -> Iterator[Path | Unreadable]:
    """In order of name. Links are followed, except back into a folder that is being read."""
    try:
        real, names = folder.resolve(), sorted(path.name for path in folder.iterdir())
    except OSError as error:
        yield Unreadable(str(folder), error)
        return
    for name in [] if real in above else names:
        path = folder / name
        try:
            is_file, is_folder = path.is_file(), path.is_dir()
        except OSError:
            is_file = is_folder = False
        if is_file:
            yield path
        elif not is_folder:
            yield Unreadable(str(path), Rejected("invalid", "it is a broken link, or no file that can be read"))
        elif name not in _TOOL_FOLDERS:
            yield from files_under(path, above | {real})


def _open(path: Path) -> io.BufferedReader:
    if path == STANDARD_INPUT:  # Not `sys.stdin.buffer`: Python aborts at exit if a thread is still waiting on it.
        return io.BufferedReader(io.FileIO(sys.stdin.fileno(), closefd=False))
    return path.open("rb")


def _head(chunks: Chunks) -> bytes:
    """Enough to tell the format by. One whole line will do, since a pipe may have no more for a while."""
    head = b""
    for chunk in chunks:
        head += chunk
        if len(head) >= _TAR_BLOCK or (head.endswith(b"\n") and head.strip()):
            break
    return head


def _is_zip(name: str, head: bytes) -> bool:
    return head.startswith(_ZIP_MARKS) and not name.lower().endswith(_OFFICE_ZIPS)


def _expands_too_far(packed: int, unpacked: int) -> bool:
    return unpacked > FREE_EXPANSION_BYTES + MOST_EXPANSION * packed


def _overrun() -> Rejected:
    return Rejected(
        "too_large", f"it expands to over {MOST_EXPANSION} times its size: if you trust it, unpack it first"
    )


def _decompressor(head: bytes) -> Callable[[Chunks], Chunks] | None:
    if head.startswith(b"\x1f\x8b"):
        return lambda chunks: chunks_of(gzip.GzipFile(fileobj=as_file(chunks)))
    if _BZIP2_MARK.match(head):
        return lambda chunks: chunks_of(bz2.BZ2File(as_file(chunks)))
    return _unxz if head.startswith(b"\xfd7zXZ\0") else None


def _unxz(chunks: Chunks) -> Chunks:
    """`lzma.open` has no limit on memory, and the file itself says how much it wants."""
    stream = None
    for data in chunks:
        while data or (stream and not stream.needs_input):
            if not stream:
                if not (data := data.lstrip(b"\0")):  # Padding between streams.
                    break
                stream = lzma.LZMADecompressor(memlimit=_XZ_MEMORY_BYTES)
            yield stream.decompress(data, CHUNK_BYTES)
            data, stream = (stream.unused_data, None) if stream.eof else (b"", stream)
    if stream:
        raise EOFError("the compressed file ends early")

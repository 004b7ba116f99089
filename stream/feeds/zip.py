"""Reads a zip's index one entry at a time: `zipfile.ZipFile` would hold all of it in memory.

The layouts are those of PKWARE's APPNOTE.TXT, sections 4.3 and 4.5.3, with x for each byte that is not needed.
"""

import io
import struct
from collections.abc import Iterator
from typing import IO, Any
from zipfile import ZIP_DEFLATED, ZIP_STORED, BadZipFile, ZipExtFile, ZipInfo

from stream.runtime.errors import Rejected

from .streams import Chunks, chunks_of

_END = b"PK\x05\x06", struct.Struct("<4s8xLL2x")
_END_64 = b"PK\x06\x06", struct.Struct("<4s36xQQ")
_END_64_LOCATOR = b"PK\x06\x07", struct.Struct("<4s4xQ4x")
_INDEX_ENTRY = b"PK\x01\x02", struct.Struct("<4s4xHH4xLLLHHH8xL")
_LOCAL_HEADER = b"PK\x03\x04", struct.Struct("<4s22xHH")
_LONGEST_COMMENT = 0xFFFF
_SEE_ZIP64_FIELD = 0xFFFFFFFF
_ZIP64_FIELD, _ENCRYPTED_FLAG, _UTF_8_FLAG = 1, 1, 0x800


def zip_members(file: IO[bytes]) -> Iterator[tuple[ZipInfo, Chunks]]:
    size, position = _find_index(file)
    end = position + size
    while position < end:
        flags, method, crc, packed, unpacked, *lengths, offset = _read(file, position, _INDEX_ENTRY)
        name, extra, _ = map(file.read, lengths)
        position = file.tell()
        member = ZipInfo(name.decode("utf-8" if flags & _UTF_8_FLAG else "cp437", "replace").replace("\\", "/"))
        member.flag_bits, member.compress_type, member.CRC = flags, method, crc
        member.file_size, member.compress_size, member.header_offset = _widened([unpacked, packed, offset], extra)
        if not member.filename.endswith("/"):
            yield member, _content(file, member)


def _find_index(file: IO[bytes]) -> list[int]:
    """Its size and offset."""
    (mark, layout), (locator_mark, locator) = _END, _END_64_LOCATOR
    start = file.seek(max(0, file.seek(0, io.SEEK_END) - _LONGEST_COMMENT - layout.size - locator.size))
    tail = file.read()
    end = tail.rfind(mark)
    if end < 0:
        raise BadZipFile("the zip has no index: it may be cut short")
    if end >= locator.size and tail.startswith(locator_mark, end - locator.size):
        return _read(file, _read(file, start + end - locator.size, _END_64_LOCATOR)[0], _END_64)
    return _read(file, start + end, _END)


def _widened(numbers: list[int], extra: bytes) -> list[int]:
    while _SEE_ZIP64_FIELD in numbers:
        kind, size = struct.unpack_from("<HH", extra)
        if kind == _ZIP64_FIELD:
            wide = iter(struct.unpack_from(f"<{numbers.count(_SEE_ZIP64_FIELD)}Q", extra, 4))
            return [next(wide) if number == _SEE_ZIP64_FIELD else number for number in numbers]
        extra = extra[4 + size :]
    return numbers


def _content(file: Any, member: ZipInfo) -> Chunks:
    if member.flag_bits & _ENCRYPTED_FLAG:
        raise Rejected("undecodable", "it is encrypted: unpack it first")
    if member.compress_type not in (ZIP_STORED, ZIP_DEFLATED):  # zipfile expands the others with no bound on memory.
        raise Rejected("undecodable", "only stored and deflated members of a zip are read: unpack it first")
    file.seek(sum(_read(file, member.header_offset, _LOCAL_HEADER)), io.SEEK_CUR)
    yield from chunks_of(ZipExtFile(file, "r", member))


def _read(file: IO[bytes], position: int, structure: tuple[bytes, struct.Struct]) -> list[int]:
    mark, layout = structure
    file.seek(position)
    data = file.read(layout.size)
    if len(data) < layout.size or not data.startswith(mark):
        raise BadZipFile("the zip is damaged")
    return list(layout.unpack(data)[1:])

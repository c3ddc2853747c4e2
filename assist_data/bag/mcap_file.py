"""Read an MCAP file from its start, as far as it goes.

A killed recorder leaves no index and often half a chunk. The mcap library gives nothing from such
a chunk, which can be all of a short recording, so the framing is read here.
"""

import io
import struct
import zlib
from collections.abc import Collection, Iterator
from typing import BinaryIO

from assist_common.optional import require

MAGIC = b"\x89MCAP0\r\n"
MAX_RECORD_BYTES = 1 << 30
_SCHEMA, _CHANNEL, _MESSAGE, _CHUNK, _DATA_END = 0x03, 0x04, 0x05, 0x06, 0x0F
_FRAME = struct.Struct("<BQ")
_MESSAGE_HEADER_BYTES = 22
# Topic, type and bytes. A topic that the file declares comes once with None for the bytes.
Raw = tuple[str, str, bytes | None]


class CutShortError(Exception):
    """The file ends early or is damaged. What came before was read."""


def read_mcap(file: BinaryIO, types: Collection[str]) -> Iterator[Raw]:
    schemas: dict[int, str] = {}
    wanted: dict[int, tuple[str, str]] = {}
    if file.read(len(MAGIC)) != MAGIC:
        raise CutShortError
    try:
        for opcode, body in _records(file, in_chunk=False):
            if opcode == _DATA_END:
                return
            (number,) = struct.unpack_from("<H", body)
            if opcode == _MESSAGE and number in wanted:
                yield *wanted[number], body[_MESSAGE_HEADER_BYTES:]
            elif opcode == _SCHEMA:
                schemas[number] = _text(body, 2)
            elif opcode == _CHANNEL:
                type_name = schemas.get(struct.unpack_from("<H", body, 2)[0], "")
                if type_name in types:
                    wanted[number] = _text(body, 4), type_name
                    yield *wanted[number], None
    except (struct.error, UnicodeDecodeError):
        pass
    raise CutShortError


def _records(file: BinaryIO, *, in_chunk: bool) -> Iterator[tuple[int, bytes]]:
    """Whole records, with those of a chunk in its place."""
    while frame := file.read(_FRAME.size):
        opcode, size = _FRAME.unpack(frame)
        if size > MAX_RECORD_BYTES:
            raise CutShortError
        body = file.read(size)
        if opcode == _CHUNK and not in_chunk:
            yield from _records(io.BytesIO(_unpack(body, whole=len(body) == size)), in_chunk=True)
        elif len(body) == size:
            yield opcode, body


def _unpack(chunk: bytes, *, whole: bool) -> bytes:
    size, checksum = struct.unpack_from("<QI", chunk, 16)
    compression = _text(chunk, 28)
    content = chunk[32 + len(compression) + 8 :]
    if size > MAX_RECORD_BYTES or compression not in ("", "zstd", "lz4"):
        raise CutShortError
    if compression == "zstd":
        content = unzstd(content, size)
    elif compression == "lz4":
        frames = require("lz4.frame", "Reading a compressed bag")
        try:
            content = frames.LZ4FrameDecompressor().decompress(content, size)
        except RuntimeError:
            raise CutShortError from None
    if whole and checksum not in (0, zlib.crc32(content)):
        raise CutShortError
    return content


def unzstd(packed: bytes, limit: int) -> bytes:
    """As much as can be unpacked, up to `limit` bytes."""
    zstandard = require("zstandard", "Reading a compressed bag")
    try:
        return bytes(zstandard.ZstdDecompressor().stream_reader(packed).read(limit))
    except zstandard.ZstdError:
        raise CutShortError from None


def _text(body: bytes, at: int) -> str:
    (size,) = struct.unpack_from("<I", body, at)
    return body[at + 4 : at + 4 + size].decode()

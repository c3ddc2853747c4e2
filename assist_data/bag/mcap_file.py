"""Read an MCAP file from its start, as far as it goes: a killed recorder leaves no index."""

import io
import struct
from collections.abc import Collection, Iterator
from contextlib import suppress
from typing import Any, BinaryIO

from assist_common.optional import require

MAX_RECORD_BYTES = 1 << 30
# Topic, type, time in ns and bytes. Each topic that the file declares comes once with no bytes.
Raw = tuple[str, str, int, bytes | None]


class CutShortError(Exception):
    """The file ends early or is damaged. What came before was read."""


def read_mcap(file: BinaryIO, types: Collection[str]) -> Iterator[Raw]:
    kinds = require("mcap.records", "Reading an MCAP bag")
    schemas: dict[int, str] = {}
    wanted: dict[int, tuple[str, str]] = {}
    for record in _records(file):
        if isinstance(record, kinds.Message) and record.channel_id in wanted:
            yield *wanted[record.channel_id], record.log_time, record.data
        elif isinstance(record, kinds.Schema):
            schemas[record.id] = record.name
        elif isinstance(record, kinds.Channel) and schemas.get(record.schema_id) in types:
            wanted[record.id] = record.topic, schemas[record.schema_id]
            yield *wanted[record.id], 0, None


def _records(file: BinaryIO) -> Iterator[Any]:
    from mcap.exceptions import EndOfFile
    from mcap.stream_reader import StreamReader

    whole = 0
    try:
        reader = StreamReader(file, validate_crcs=True, record_size_limit=MAX_RECORD_BYTES)
        for record in reader.records:
            whole = file.tell()
            yield record
        return
    except (EndOfFile, struct.error):
        file.seek(whole)
    except OSError:
        raise
    except Exception:  # Each codec has errors of its own.
        raise CutShortError from None
    with suppress(Exception):
        yield from StreamReader(io.BytesIO(_cut_chunk(file)), skip_magic=True).records
    raise CutShortError


def _cut_chunk(file: BinaryIO) -> bytes:
    """The library gives nothing from half a chunk, which can be all of a short recording."""
    from mcap.data_stream import ReadDataStream
    from mcap.opcode import Opcode
    from mcap.records import Chunk

    if struct.unpack("<BQ", file.read(9))[0] != Opcode.CHUNK:
        return b""
    chunk = Chunk.read(ReadDataStream(file))
    size = min(chunk.uncompressed_size, MAX_RECORD_BYTES)
    if chunk.compression == "lz4":
        frames = require("lz4.frame", "Reading a compressed bag").LZ4FrameDecompressor()
        return bytes(frames.decompress(chunk.data, size))
    return unzstd(chunk.data, size) if chunk.compression else chunk.data


def unzstd(packed: bytes, limit: int) -> bytes:
    """As much as can be unpacked, up to `limit` bytes."""
    zstandard = require("zstandard", "Reading a compressed bag")
    try:
        return bytes(zstandard.ZstdDecompressor().stream_reader(packed).read(limit))
    except zstandard.ZstdError:
        raise CutShortError from None

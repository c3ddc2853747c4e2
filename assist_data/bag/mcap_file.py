"""Read an MCAP file from its start, as far as it goes: a killed recorder leaves no index."""

import io
import struct
from collections.abc import Callable, Iterator
from contextlib import suppress
from typing import Any, BinaryIO

from assist_common.optional import require
from assist_data.bag.stored import DamageError, Stored, StoredTopic

MAX_RECORD_BYTES = 1 << 30


def read_mcap(file: BinaryIO, wanted: Callable[[str], bool]) -> Iterator[Stored]:
    kinds = require("mcap.records", "Reading an MCAP bag")
    schemas: dict[int, Any] = {}
    topics: dict[int, StoredTopic] = {}
    for record in _records(file):
        if isinstance(record, kinds.Message) and record.channel_id in topics:
            yield Stored(topics[record.channel_id], record.log_time, record.data)
        elif isinstance(record, kinds.Schema) and wanted(record.name):
            schemas[record.id] = record
        elif isinstance(record, kinds.Channel) and (schema := schemas.get(record.schema_id)):
            text = schema.data.decode(errors="replace") if schema.encoding == "ros2msg" else ""
            qos = record.metadata.get("offered_qos_profiles", "")
            topics[record.id] = StoredTopic(record.topic, schema.name, text, qos)
            yield Stored(topics[record.id])


def _records(file: BinaryIO) -> Iterator[Any]:
    from mcap.exceptions import EndOfFile
    from mcap.records import Chunk
    from mcap.stream_reader import StreamReader, breakup_chunk

    whole = skipped = 0
    try:
        reader = StreamReader(file, emit_chunks=True, record_size_limit=MAX_RECORD_BYTES)
        for record in reader.records:
            whole = file.tell()
            try:
                inner = breakup_chunk(record, True) if isinstance(record, Chunk) else [record]
            except Exception:  # Each codec has errors of its own.
                skipped += 1
            else:
                yield from inner
    except (EndOfFile, struct.error):
        file.seek(whole)
        with suppress(Exception):
            yield from StreamReader(io.BytesIO(_cut_chunk(file)), skip_magic=True).records
        raise DamageError from None
    except OSError:
        raise
    except Exception:
        raise DamageError from None
    if skipped:
        raise DamageError(f"is damaged: {skipped} of its chunks cannot be read; the others were.")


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
        raise DamageError from None

"""The messages of a recording, as far as they are whole."""

import io
import struct
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

from mcap.exceptions import McapError
from mcap.records import Channel, Message, Metadata
from mcap.stream_reader import StreamReader
from mcap.writer import MCAP0_MAGIC
from zstandard import ZstdError

from planner.model.diagnostics import bad
from tasp_app.session.recording import codec

CUT_SHORT = (McapError, ZstdError, struct.error, ValueError, KeyError, OverflowError, MemoryError)
"""What reading raises where a file ends early or is damaged."""


class Entry(NamedTuple):
    number: int
    time: float
    measured: bool
    text: bytes


@dataclass
class Contents:
    entries: list[Entry] = field(default_factory=list)
    definitions: dict[int, bytes] = field(default_factory=dict)
    about: dict[str, str] = field(default_factory=dict)
    complete: bool = False


def read(file: Path) -> Contents:
    try:
        with file.open("rb") as stream:
            if not MCAP0_MAGIC.startswith(stream.read(len(MCAP0_MAGIC))):
                raise bad(file, "this is not a recording; recordings are MCAP files")
            stream.seek(0)
            return _read(file, stream)
    except OSError as error:
        raise bad(file, f"cannot be read: {error.strerror}") from None


def _read(file: Path, stream: io.BufferedReader) -> Contents:
    contents, topics = Contents(), dict[int, str]()
    try:
        for record in StreamReader(stream, validate_crcs=True, record_size_limit=file.stat().st_size).records:
            match record:
                case Metadata(name=codec.METADATA) if "origin" in record.metadata:
                    contents.about = record.metadata
                case Channel():
                    topics[record.id] = record.topic
                case Message() if topics[record.channel_id] == codec.VALUES:
                    contents.definitions[record.sequence] = record.data
                case Message() if (topic := topics[record.channel_id]) in (codec.EVENTS, codec.MEASURED):
                    seconds = (record.log_time - int(contents.about["origin"])) / 1e9
                    contents.entries.append(Entry(record.sequence, seconds, topic == codec.MEASURED, record.data))
        contents.complete = True
    except CUT_SHORT:
        pass
    if topics or contents.complete:
        if not contents.about:
            raise bad(file, "this MCAP file was not recorded by TASP Console")
        if (version := contents.about.get("version")) != str(codec.VERSION):
            raise bad(file, f"this recording has format version {version}; only {codec.VERSION} can be read")
    return contents

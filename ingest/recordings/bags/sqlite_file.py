"""The sqlite3 storage of ROS 2 and of the RealSense SDK."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from affkg.ingest.recordings.bags.storage import (
    STAMP_BYTES,
    Channel,
    DamageError,
    Location,
    MessageRecord,
    ReadPayload,
    parse_channel,
)

MAGIC = b"SQLite format 3\0"


@contextmanager
def _connection(path: Path) -> Iterator[sqlite3.Connection]:
    # Immutable, so that SQLite takes no lock and writes nothing beside the file.
    uri = f"{path.absolute().as_uri()}?immutable=1"
    with closing(sqlite3.connect(uri, uri=True, check_same_thread=False)) as database:
        database.text_factory = bytes
        database.execute("PRAGMA writable_schema = ON")  # opens a file that is shorter than its header says
        yield database


def channels(path: Path) -> dict[int, Channel]:
    """Return a database's topics by their id."""
    try:
        with _connection(path) as database:
            rows = database.execute("SELECT id, name, type FROM topics").fetchall()
    except (sqlite3.Error, UnicodeDecodeError) as error:
        raise DamageError(
            f"It is an SQLite file with no list of topics ({error}). Give a bag, or more of this one."
        ) from error
    return {number: parse_channel(name, kind, ros1=False) for number, name, kind in rows}


class SqliteFile:
    """A whole database. A location is a row's id."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self.damage: str | None = None

    def scan(self) -> Iterator[MessageRecord]:
        known, count = channels(self.path), 0
        with _connection(self.path) as database:
            try:
                rows = database.execute("SELECT rowid, topic_id, timestamp FROM messages ORDER BY rowid")
                for row, topic, arrival_ns in rows:
                    if topic in known and isinstance(arrival_ns, int):
                        with database.blobopen("messages", "data", row, readonly=True) as blob:
                            head = blob.read(STAMP_BYTES)
                        count += 1
                        yield MessageRecord(known[topic], arrival_ns, head, (row, 0, 0))
            except sqlite3.Error, UnicodeDecodeError:
                self.damage = f"only its first {count:,} messages are intact"

    @contextmanager
    def open(self) -> Iterator[ReadPayload]:
        with _connection(self.path) as database:

            def read(location: Location) -> bytes:
                try:
                    with database.blobopen("messages", "data", location[0], readonly=True) as blob:
                        return blob.read()
                except sqlite3.Error as error:
                    raise DamageError(f"A message cannot be read: {error}.") from error

            yield read

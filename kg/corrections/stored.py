"""A video's corrections in the graph: a node for each, to read, and one log, to replay."""

from collections.abc import Sequence
from datetime import UTC

from pydantic import ValidationError

from affkg.activity.edits import CorrectionLog, Edit
from affkg.activity.file import first_fault
from affkg.errors import DatabaseError
from affkg.kg.corrections.applying import Effect
from affkg.kg.corrections.results import Correction
from affkg.kg.database.graph import Reader
from affkg.kg.database.transaction import Transaction, statement


def parse_log(text: str) -> CorrectionLog:
    """Read the `json` of a `CorrectionLog` node. Raises `DatabaseError`."""
    try:
        return CorrectionLog.model_validate_json(text)
    except ValidationError as error:
        raise DatabaseError(
            f"A video's stored corrections cannot be read: {first_fault(error)}. "
            "Upgrade affkg if a newer one stored them, or else restore a backup."
        ) from error


def read_edits(tx: Transaction, video: str) -> list[Edit]:
    """Return the edits of the video with this id, oldest first."""
    rows = tx.run(statement("read_log", __package__), video=video)
    return parse_log(rows[0]["json"]).edits if rows else []


def write_log(tx: Transaction, video: str, log: CorrectionLog, effects: Sequence[Effect]) -> None:
    """Give a video that has none its corrections, with the effect of each."""
    rows = [
        {
            "id": f"correction:{video}:{edit.id}",
            "index": index,
            "kind": edit.kind,
            "summary": edit.summary,
            "made": edit.made.astimezone(UTC).isoformat(timespec="microseconds"),
            "state": effect.state,
            "note": effect.note,
        }
        for index, (edit, effect) in enumerate(zip(log.edits, effects, strict=True))
    ]
    tx.run(statement("write", __package__), video=video, json=log.model_dump_json(), rows=rows)


def delete_log(tx: Transaction, video: str) -> None:
    """Undo `write_log`."""
    tx.run(statement("delete", __package__), video=video)


def read_corrections(read: Reader, video: str | None) -> list[Correction]:
    """Return the corrections of the video with this id, or of all, oldest first within each video."""
    prefix = f"correction:{video}:" if video else "correction:"
    return [Correction(**row) for row in read(statement("list", __package__), {"prefix": prefix})]

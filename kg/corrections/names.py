"""Which of a video's entities a user means."""

from collections.abc import Sequence

from affkg.errors import InputError, suggestion
from affkg.kg import ids
from affkg.kg.database.graph import Reader
from affkg.kg.database.transaction import Row, statement

MOST_LISTED = 8
"""Candidates that a message names."""


class EntityNames:
    """The entities of the video with the id `video`, from rows of stored `id`, `name` and `category`."""

    def __init__(self, video: str, video_name: str, entities: Sequence[Row]) -> None:
        self.video, self.video_name = video, video_name
        self.rows = {ids.entity_name(row["id"]): row for row in entities}
        """By id in the activity."""
        self.names: dict[str, str] = {id_: row["name"] for id_, row in self.rows.items()}

    def entity(self, word: str) -> str:
        """Return the id in the activity of the one entity with this stored id, name, id or category.

        Raises `InputError`.
        """
        for column in ("id", "name", None, "category"):
            found = [id_ for id_, row in self.rows.items() if word == (row[column] if column else id_)]
            if len(found) > 1:
                listed = ", ".join(self.rows[id_]["id"] for id_ in found[:MOST_LISTED])
                raise InputError(f"{len(found)} things are called {word!r}. Give the id of one: {listed}")
            if found:
                return found[0]
        raise InputError(
            f"{self.video_name} has no entity {word!r:.80}{suggestion(word, self.names.values())}. "
            "`affkg query entities` lists them."
        )


def read_entity_rows(read: Reader, video: str) -> list[Row]:
    """Return what `EntityNames` takes, with `first_frame` and `last_frame`, for the video with this id."""
    return read(statement("entities", __package__), {"video": video})

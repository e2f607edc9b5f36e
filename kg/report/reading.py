"""The report's part of the graph, a page of videos at a time."""

from collections import defaultdict
from collections.abc import Iterator
from importlib.resources import files
from typing import NamedTuple

from affkg.calculi import CALCULI
from affkg.kg.database.graph import Row
from affkg.kg.export.selection import Selection

_GAPS = [[name, calculus.gap] for name, calculus in CALCULI.items() if calculus.gap]


class Owner(NamedTuple):
    """A video or an entity, with what is its own: see `page.cypher`."""

    properties: Row
    pictures: list[Row]
    track: Row | None
    episodes: list[tuple[int, int, str, str, str, str | None, float]]
    graphlets: list[tuple[int, int, str, str, str | None]]
    affordances: list[Row]
    same: list[str]
    part_of: str | None


class Reading(Selection):
    """Leaves gaps and the graphlets' members unread, which are most of the graph."""

    def owners(self, key_frames: bool) -> Iterator[tuple[Owner, list[Owner]]]:
        """Yield each video with its entities. Afterwards `shared` has their shapes and clusters."""
        done = 0
        for page in self._pages():
            found: dict[str, dict[str, Owner]] = defaultdict(dict)
            for video, *row in self._tx.stream(
                text("cypher/page.cypher"), videos=page, key_frames=key_frames, gaps=_GAPS
            ):
                owner = Owner(*row)
                found[video][owner.properties["id"]] = owner
                self._wanted.update(id_ for graphlet in owner.graphlets for id_ in graphlet[3:] if id_)
            for video in page:
                yield found[video].pop(video), list(found.pop(video).values())
            done += len(page)
            self._progress("Writing the report", done, len(self.videos))


def text(name: str) -> str:
    """Return one of this package's files."""
    return files(__package__).joinpath(name).read_text(encoding="utf-8")

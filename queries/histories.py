"""Reading videos' episodes back from the graph, and the `$holds` that patterns are given."""

from collections.abc import Iterable

from affkg.calculi import CALCULI
from affkg.kg.database.graph import Reader, Row, statement
from affkg.kg.history import History, StoredEntity, StoredEpisode
from affkg.kg.holds import Hold

GAPS = [calculus.gap for calculus in CALCULI.values() if calculus.gap]


def read_histories(read: Reader, videos: list[str]) -> dict[str, History]:
    """Return the history of each stored video with one of these ids."""
    rows = read(statement("read_histories", __package__), {"videos": videos, "gaps": GAPS})
    return {
        row["video"]: History(
            (StoredEntity(*entity, *(track or ([], []))) for *entity, track in row["entities"]),
            map(StoredEpisode._make, row["episodes"]),
            row["fps"],
            row["times"],
        )
        for row in rows
    }


def holds_parameter(history: History, holds: list[Hold]) -> list[Row]:
    """Return holds as `$holds`. Where one rest meets the next, a hold lasts for the second's first frame."""
    return [
        {
            "entity": hold.thing,
            "start_frame": hold.start,
            "end_frame": max(hold.start, hold.end),
            "start_s": history.seconds(hold.start),
            "end_s": history.seconds(max(hold.start, hold.end)),
            "evidence": [episode.id for episode in hold.evidence],
            "confidence": hold.confidence,
            "lifted": hold.lifted,
            "dropped": hold.dropped,
            "origin": _rest(hold.origin, hold.taken, hold.start, hold.evidence),
            "destination": _rest(
                hold.destination, hold.left, min(hold.end + 1, history.last_frame), hold.evidence
            ),
        }
        for hold in holds
    ]


def _rest(
    rest: StoredEpisode | None, confidence: float | None, frame: int, by: Iterable[StoredEpisode]
) -> Row | None:
    if confidence is None:
        return None
    return {
        "frame": frame,
        "entity": rest and rest.subject,
        "inside": bool(rest and rest.relation == "Cont"),
        "evidence": [episode.id for episode in (max(by, key=lambda one: one.confidence), rest) if episode],
        "confidence": confidence,
    }

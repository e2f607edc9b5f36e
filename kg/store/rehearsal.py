"""Storing a small activity and taking it back, so that Neo4j has its plans before a camera waits for them."""

from contextlib import suppress

from affkg.activity import Activity, Entity, Episode, Video
from affkg.kg import ids
from affkg.kg.corrections.replay import replay
from affkg.kg.database.graph import Graph
from affkg.kg.store import identity
from affkg.kg.store.videos import write_analysis
from affkg.queries.observed import all_built_in_patterns, find_built_in_affordances
from affkg.queries.steps import delete_steps

_KINDS = {"table": "surface", "cup": "object", "hand": "hand"}
_PICKING_UP = ("DiSR", "Sup", "table", "cup", 0, 9), ("RCC2", "C", "hand", "cup", 5, 29)
_FIELDS = "calculus", "relation", "subject", "object", "start_frame", "end_frame"


class _RollbackError(Exception):
    """Ends a transaction with nothing committed."""


def rehearse(graph: Graph) -> None:
    """Add a video, replace it and search it with every pattern, and commit none of that.

    A server that has just started takes many seconds to plan those statements, and then keeps the plans.
    """
    activity = Activity(
        video=Video(name="rehearsal", frames=30, fps=10, width=64, height=48),
        entities=[
            Entity.model_validate({"id": name, "kind": kind, "track": [(0, 0, 0, 9, 9)]})
            for name, kind in _KINDS.items()
        ],
        episodes=[Episode.model_validate(dict(zip(_FIELDS, row, strict=True))) for row in _PICKING_UP],
    )
    video, replayed = ids.video_id(activity), replay(activity, [])
    with suppress(_RollbackError), graph.writing() as tx:
        identity.find_earlier(tx, video, activity.video)
        for earlier in (None, video):
            write_analysis(graph, tx, video, replayed, "", earlier=earlier)
        delete_steps(tx, video)
        find_built_in_affordances(tx, video, {name for one in all_built_in_patterns() for name in one.needs})
        raise _RollbackError

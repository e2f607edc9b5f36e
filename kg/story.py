"""What a stored video shows, in plain words."""

from collections import Counter

from affkg.activity import DOUBTFUL, mark_doubtful
from affkg.calculi import needless, sentence
from affkg.kg.database.graph import Graph, Row, statement
from affkg.queries.catalogue import find_query

_MOST_LINES = 16
_MINOR = ("above", "Adj", "moving", "sliding")
"""What a long story leaves out first, after whatever never changes."""
_COMMON = ("C", "Sup", "carried")
"""What goes next: in a long recording, these would crowd out the one pour."""
_USUAL = {"supportable", "can-support"}


def story(graph: Graph, video: str) -> list[str]:
    """Return a few lines on the video with this id: who is in it, what happens, and what that affords.

    Doubtful episodes are marked, and what perception could not make out is told in full.
    """
    entities = find_query("entities").run(graph, video=video)
    if not entities:
        return ["Saw no objects and no hands.", *_doubt_lines(graph, video, [])]
    kinds = Counter(row["kind"] for row in entities)
    counted = (
        f"{n} {kind if n == 1 else 'bodies' if kind == 'body' else kind + 's'}" for kind, n in kinds.items()
    )
    timeline = find_query("timeline").run(graph, video=video)
    events = [
        f"{row['start_s']:.1f}-{row['end_s']:.1f} s: "
        + mark_doubtful(
            sentence(row["calculus"], row["relation"], row["subject"], row["object"]), row["confidence"]
        )
        for row in _ranked_episodes(timeline)
    ]
    used = sorted(
        (row for row in entities if row["affordances"]), key=lambda row: {*row["affordances"]} <= _USUAL
    )
    uses = [f"{row['entity']}: {', '.join(row['affordances'])}" for row in used]
    parts = [f"{row['entity']} is part of {row['part_of']}." for row in entities if row["part_of"]]
    return [
        f"Saw {', '.join(counted)}{'.' if events else ', but no interaction.'}",
        *_truncated(parts, f"affkg query entities --video {video}"),
        *_truncated(events, f"affkg query timeline --video {video}"),
        *_truncated(uses, f"affkg query entities --video {video}"),
        *_doubt_lines(graph, video, timeline),
        *_cluster_lines(graph, video),
    ]


def _ranked_episodes(timeline: list[Row]) -> list[Row]:
    """Return the episodes worth telling: the most eventful first, in order of time, and then the rest."""
    implied = needless(map(_fact, timeline))
    surely_implied = needless(_fact(row) for row in timeline if row["confidence"] >= DOUBTFUL)
    rows = [
        row
        for row in timeline
        if _fact(row) not in (implied if row["confidence"] < DOUBTFUL else surely_implied)
    ]
    if len(rows) <= _MOST_LINES + 1:
        return rows
    whole = min(row["start_s"] for row in rows), max(row["end_s"] for row in rows)

    def rank(place: int) -> tuple[bool, ...]:
        row = rows[place]
        is_brush = row["relation"] == "C" and row["end_s"] - row["start_s"] < 1
        times = row["start_s"], row["end_s"]
        return times == whole, row["relation"] in _MINOR, is_brush, row["relation"] in _COMMON

    ranked = sorted(range(len(rows)), key=rank)
    return [rows[place] for place in sorted(ranked[:_MOST_LINES]) + ranked[_MOST_LINES:]]


def _fact(row: Row) -> tuple[str, str, str | None]:
    return row["relation"], row["subject"], row["object"]


def _doubt_lines(graph: Graph, video: str, timeline: list[Row]) -> list[str]:
    lines = []
    if doubtful := sum(row["confidence"] < DOUBTFUL for row in timeline):
        lines.append(f"Doubtful episodes, which name no affordance: {doubtful} of {len(timeline)}.")
    rows = graph.cypher(statement("read_doubts", __package__), {"video": video})
    return lines + [f"Doubt: {' '.join(row['doubt'].split())}" for row in rows]


def _cluster_lines(graph: Graph, video: str) -> list[str]:
    (counts,) = graph.cypher(statement("count_placed", __package__), {"video": video})
    if not counts["placed"]:
        return []
    fitting = counts["placed"] - counts["novel"]
    line = f"Interactions that fit a learned cluster: {fitting} of {counts['placed']}."
    return [line + f" The others: affkg query interactions --novel --video {video}" * bool(counts["novel"])]


def _truncated(lines: list[str], command: str) -> list[str]:
    hidden = len(lines) - _MOST_LINES
    return lines if hidden <= 1 else [*lines[:_MOST_LINES], f"... and {hidden} more: {command}"]

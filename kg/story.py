"""What a stored video shows, in plain words."""

from collections import Counter

from affkg.calculi import sentence
from affkg.kg.store.graph import Graph, statement
from affkg.queries.catalogue import find_query

_MOST_LINES = 12


def story(graph: Graph, video: str) -> list[str]:
    """Return a few lines on the video with this id: who is in it, what happens, and what that affords."""
    entities = find_query("entities").run(graph, video=video)
    if not entities:
        return ["Saw no objects and no hands."]
    kinds = Counter(row["kind"] for row in entities)
    counted = (
        f"{n} {kind if n == 1 else 'bodies' if kind == 'body' else kind + 's'}" for kind, n in kinds.items()
    )
    events = [
        f"{row['start_s']:.1f}-{row['end_s']:.1f} s: "
        + sentence(row["calculus"], row["relation"], row["subject"], row["object"])
        for row in find_query("timeline").run(graph, video=video)
    ]
    uses = [f"{row['entity']}: {', '.join(row['affordances'])}" for row in entities if row["affordances"]]
    return [
        f"Saw {', '.join(counted)}{'.' if events else ', but no interaction.'}",
        *_shortened(events, f"affkg query timeline --video {video}"),
        *_shortened(uses, f"affkg query entities --video {video}"),
        *_placement(graph, video),
    ]


def _placement(graph: Graph, video: str) -> list[str]:
    (counts,) = graph.cypher(statement("count_placed"), {"video": video})
    if not counts["placed"]:
        return []
    fitting = counts["placed"] - counts["novel"]
    line = f"Interactions that fit a learned cluster: {fitting} of {counts['placed']}."
    return [line + f" The others: affkg query interactions --novel --video {video}" * bool(counts["novel"])]


def _shortened(lines: list[str], command: str) -> list[str]:
    hidden = len(lines) - _MOST_LINES
    return lines if hidden <= 1 else [*lines[:_MOST_LINES], f"... and {hidden} more: {command}"]

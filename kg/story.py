"""What a stored video shows, in plain words."""

from collections import Counter
from typing import NamedTuple

from affkg.activity import DOUBTFUL, mark_doubtful
from affkg.calculi import MOTIONS, needless, sentence
from affkg.kg.database.graph import Graph, Row, statement
from affkg.kg.wording import noun_phrases, step_phrase
from affkg.queries.catalogue import find_query
from affkg.queries.patterns import verb_patterns

_MOST_LINES = 16
_MINOR = ("above", "Adj", "moving", "sliding")
"""What a long story leaves out first, after whatever never changes."""
_COMMON = ("C", "Sup", "carried")
"""What goes next: in a long recording, these would crowd out the one pour."""
_COMMON_VERBS = ("pick", "place", "push")
_EVENTFUL = ("Cont", "sits", "kicks", "covers", "flying", "rolling", "falling")
"""Episodes that are told beside the steps."""
_MOST_STEPS_A_LINE = 4
_USUAL = {"supportable", "can-support"}


def story(graph: Graph, video: str) -> list[str]:
    """Return a few lines on the video with this id: who is in it, what is done, and what that affords.

    It tells steps, or episodes where there are none. What is doubtful is marked, and what perception could
    not make out is told in full.
    """
    entities = find_query("entities").run(graph, video=video)
    if not entities:
        return ["Saw no objects and no hands.", *_doubt_lines(graph, video, [])]
    kinds = Counter(row["kind"] for row in entities)
    counted = (
        f"{n} {kind if n == 1 else 'bodies' if kind == 'body' else kind + 's'}" for kind, n in kinds.items()
    )
    phrases = noun_phrases((row["id"], row["entity"], row["category"]) for row in entities)
    names = Counter(row["entity"] for row in entities)
    by_name = {row["entity"]: phrases[row["id"]] for row in entities if names[row["entity"]] == 1}
    timeline = find_query("timeline").run(graph, video=video)
    if steps := find_query("steps").run(graph, video=video):
        told, shown = (
            _task_lines(graph, steps, phrases),
            {text for step in steps for text in step["evidence"]},
        )
        told += [_episode_line(row, by_name) for row in _ranked_episodes(timeline) if _is_no_step(row, shown)]
        ranked = sorted(told, key=lambda line: line.is_common)
        most = _MOST_LINES + (len(told) == _MOST_LINES + 1)
        events = [line.text for line in sorted(ranked[:most]) + ranked[most:]]
    else:
        events = [_episode_line(row, by_name).text for row in _ranked_episodes(timeline)]
    used = sorted(
        (row for row in entities if row["affordances"]), key=lambda row: {*row["affordances"]} <= _USUAL
    )
    uses = [_use_line(row) for row in used]
    parts = [
        f"{phrases[row['id']]} is part of {by_name.get(row['part_of'], row['part_of'])}."
        for row in entities
        if row["part_of"]
    ]
    return [
        f"Saw {', '.join(counted)}{'.' if events else ', but no interaction.'}",
        *_truncated(parts, f"affkg query entities --video {video}"),
        *_truncated(events, f"affkg query {'steps' if steps else 'timeline'} --video {video}"),
        *_truncated(uses, f"affkg query entities --video {video}"),
        *_doubt_lines(graph, video, timeline),
        *_cluster_lines(graph, video),
    ]


class _Line(NamedTuple):
    """A line of the story. Sorts by time."""

    start_s: float
    text: str
    is_common: bool = False


def _task_lines(graph: Graph, steps: list[Row], phrases: dict[str, str]) -> list[_Line]:
    """Return a line for each series of steps with one thing, up to where it is put away."""
    says = {name: pattern.says for name, pattern in verb_patterns(graph.workspace).items()}
    series: list[list[Row]] = []
    for step in steps:
        if not series or len(series[-1]) == _MOST_STEPS_A_LINE or not _goes_on(series[-1][-1], step):
            series.append([])
        series[-1].append(step)
    lines = []
    for own in series:
        clauses = (
            mark_doubtful(
                step_phrase(
                    step["verb"],
                    says.get(step["verb"]),
                    phrases.get(step["object_id"], "something") if step is own[0] else "it",
                    phrases.get(step["target_id"]),
                ),
                step["confidence"],
            )
            for step in own
        )
        text = f"{own[0]['start_s']:.1f}-{max(step['end_s'] for step in own):.1f} s: {', '.join(clauses)}"
        lines.append(_Line(own[0]["start_s"], text, all(step["verb"] in _COMMON_VERBS for step in own)))
    return lines


def _use_line(entity: Row) -> str:
    category = f" ({entity['category']})" if entity["category"] else ""
    return f"{entity['entity']}{category}: {', '.join(entity['affordances'])}"


def _goes_on(step: Row, later: Row) -> bool:
    return bool(step["object_id"] == later["object_id"] and step["verb"] != "place")


def _is_no_step(episode: Row, evidence: set[str]) -> bool:
    """Say whether an episode is eventful, and no step's evidence. A robot's own relations are eventful."""
    text = " ".join(filter(None, (episode[key] for key in ("subject", "relation", "object"))))
    is_foreign = episode["object"] is None and episode["relation"] not in MOTIONS
    return (is_foreign or episode["relation"] in _EVENTFUL) and text not in evidence


def _episode_line(row: Row, phrases: dict[str, str]) -> _Line:
    subject, target = (phrases.get(row[end]) or row[end] for end in ("subject", "object"))
    text = mark_doubtful(sentence(row["calculus"], row["relation"], subject, target), row["confidence"])
    return _Line(row["start_s"], f"{row['start_s']:.1f}-{row['end_s']:.1f} s: {text}")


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

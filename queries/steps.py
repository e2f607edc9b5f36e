"""Storing the steps that verbs' patterns find."""

from collections import defaultdict
from collections.abc import Mapping

from affkg.kg import ids
from affkg.kg.database.transaction import Row, Transaction, statement
from affkg.kg.history import History
from affkg.kg.holds import find_holds
from affkg.kg.steps import Act, Step, lay_out
from affkg.queries.histories import read_histories


def delete_steps(tx: Transaction, video: str) -> None:
    """Delete the steps of the video with this id."""
    tx.run(statement("delete_steps", __package__), videos=[video], keep={})


def to_act(verb: str, row: Row, history: History) -> Act:
    """Return a row of a verb's pattern as an act within the video, no surer than its first evidence."""
    evidence = [row["evidence"]] if isinstance(row["evidence"], str) else row["evidence"]
    first = history.episodes[evidence[0]]
    defaults: Row = {"start_frame": first.start, "end_frame": first.end, "confidence": 1.0}
    start, end, confidence = (value if row[name] is None else row[name] for name, value in defaults.items())
    start, end = (min(max(frame, history.first_frame), history.last_frame) for frame in (start, end))
    confidence = min(confidence, first.confidence)
    return Act(start, max(start, end), verb, row["entity"], row["target"] or "", tuple(evidence), confidence)


def write_steps(tx: Transaction, histories: Mapping[str, History], steps: Mapping[str, list[Step]]) -> None:
    """Write the steps of videos, by their ids, that have none."""
    if rows := [_video_row(video, histories[video], steps[video]) for video in steps if steps[video]]:
        tx.run(statement("write_steps", __package__), rows=rows)


def replace_verb(tx: Transaction, verb: str, videos: list[str], rows: list[Row]) -> int:
    """Replace one verb's steps in some videos by those of its pattern's rows, and return how many those are.

    The other steps keep their nodes, and make room.
    """
    kept, found = defaultdict(list), defaultdict(list)
    for row in rows:
        found[row["video"]].append(row)
    changed = set(found)
    for row in tx.run(statement("read_acts", __package__), videos=videos):
        video = row.pop("video")
        if row["verb"] == verb:
            changed.add(video)
        elif row["thing"] and row["evidence"]:  # unless a user's own Cypher has taken those away
            kept[video].append(Act(**row)._replace(evidence=tuple(row["evidence"])))
    if not changed:
        return 0
    histories = read_histories(tx.read, sorted(changed))
    steps = {
        video: lay_out(
            history, find_holds(history), kept[video] + [to_act(verb, row, history) for row in found[video]]
        )
        for video, history in histories.items()
    }
    keep = {_step_id(video, step.act): True for video in steps for step in steps[video]}
    tx.run(statement("delete_steps", __package__), videos=list(steps), keep=keep)
    write_steps(tx, histories, steps)
    return sum(step.act.verb == verb for listed in steps.values() for step in listed)


def _step_id(video: str, act: Act) -> str:
    return f"step:{ids.digest(video, act.verb, act.thing, act.target, act.start, act.end)}"


def _video_row(video: str, history: History, steps: list[Step]) -> Row:
    places = {video: 0}
    rows = []
    for index, step in enumerate(steps):
        act = step.act
        links = {
            "thing": [act.thing],
            "target": [act.target] if act.target else [],
            "hand": [step.hand] if step.hand else [],
            "evidence": act.evidence,
            "requires": step.requires,
            "adds": step.adds,
            "deletes": step.deletes,
        }
        properties = {
            "id": _step_id(video, act),
            "index": index,
            "verb": act.verb,
            "confidence": act.confidence,
            "start_frame": step.start,
            "end_frame": step.end,
            "start_s": history.seconds(step.start),
            "end_s": history.seconds(step.end),
            "key_start_frame": act.start,
            "key_end_frame": act.end,
        }
        rows.append(
            {name: [places.setdefault(node, len(places)) for node in nodes] for name, nodes in links.items()}
            | {"properties": properties}
        )
    return {"nodes": list(places), "steps": rows}

"""One video's task as a PDDL domain and problem, with the demonstration as a plan."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from affkg.activity import mark_doubtful
from affkg.errors import InputError
from affkg.kg.export.pddl.demonstration import OPENING, Demonstration, Move
from affkg.kg.export.pddl.observations import LEAVING, TAKING, UNSEEN, Observations
from affkg.kg.export.pddl.operators import planning_task
from affkg.kg.export.pddl.text import Symbols, TaskText, comment
from affkg.kg.export.selection import Node
from affkg.legend import shown_name


class PddlFiles(NamedTuple):
    """The text of three files."""

    problem: str
    domain: str
    plan: str
    inferred: int
    """How many of the plan's actions were not seen."""


def companions(problem: Path) -> tuple[Path, Path]:
    """Return the paths of a problem's domain, where Fast Downward looks for it, and of its plan."""
    return problem.with_name(f"{problem.stem}-domain{problem.suffix}"), problem.with_suffix(".plan")


def pddl_files(video: Node, nodes: Sequence[Node]) -> PddlFiles:
    """Return the task of a video, from its `STEP_LABELS`. Raises `InputError` if nothing is done in it."""
    seen = Observations(video, nodes)
    if not (moves := Demonstration(seen).moves):
        raise InputError(
            f"The video {video.properties['name']!r} has no steps, so it has no task. `affkg query steps` "
            "lists the videos that have; run `affkg derive` if an earlier version stored this one."
        )
    symbols = Symbols()
    known = [*TAKING, *LEAVING, *OPENING, *(move.verb for move in moves)]
    verbs = {verb: symbols.new(verb, "verb") for verb in dict.fromkeys(known)}
    names, remarks = {UNSEEN: symbols.new(UNSEEN, "item")}, {UNSEEN: "; no place was seen"}
    for id_, entity in seen.entities.items():
        name = shown_name(entity.properties["name"], entity.properties.get("category"))
        names[id_], remarks[id_] = symbols.new(name, "item"), comment(name, id_)
    wholes = {id_: whole for id_, entity in seen.entities.items() if (whole := entity.target("PART_OF"))}
    text = TaskText(
        planning_task(moves, wholes, verbs), Symbols().new(video.properties["name"], "task"), names, remarks
    )
    plan = text.plan(map(_remark, moves))
    return PddlFiles(text.problem(), text.domain(), plan, sum(move.step is None for move in moves))


def _remark(move: Move) -> str:
    if move.step is None:
        return "; not seen; added to make the plan whole"
    step = move.step.node.properties
    return mark_doubtful(
        f"; step {step['index']}, {step['start_s']:.2f} to {step['end_s']:.2f} s", step["confidence"]
    )

"""A demonstration as a STRIPS task, whose operators are its moves with the circumstances that they had.

So a planner may reorder and leave out moves, but not lift a book from under a cup, fill a box while it is
shut, or stir before it has poured.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from affkg.kg.export.pddl.demonstration import Move
from affkg.kg.export.pddl.observations import LEAVING, TAKING, Fact

GRIPPER, THING, TARGET = "?gripper", "?thing", "?target"
_SPATIAL = ("on", "in", "covers")


@dataclass(frozen=True)
class Operator:
    """A lifted action. Arguments of its facts are its parameters, or entities that it names outright."""

    verb: str
    parameters: tuple[str, ...]
    requires: frozenset[Fact]
    adds: frozenset[Fact]
    deletes: frozenset[Fact]


@dataclass(frozen=True)
class PlanningTask:
    """A domain's operators by name, a problem in it, and the demonstration as its plan."""

    operators: dict[str, Operator]
    initial: frozenset[Fact]
    goal: frozenset[Fact]
    plan: list[Fact]
    """For each move, its operator's name and its arguments."""


def planning_task(moves: Sequence[Move], wholes: Mapping[str, str], verbs: Mapping[str, str]) -> PlanningTask:
    """Return the task of at least one move.

    `wholes` has the whole of each entity that is a part, and `verbs` the symbol of each verb.
    `may-NAME` is true of what the operator NAME was seen done to, and `did-NAME` once it has been done.
    """
    first, last = moves[0].before, moves[-1].after
    changing = defaultdict[str, set[Fact]](set)
    for fact in {fact for move in moves for fact in move.before ^ move.after if fact[0] != "holding"}:
        for entity in fact[1:]:
            changing[entity].add(fact)
    contexts = [_context(move, changing, wholes) for move in moves]
    negated = {fact for context in contexts for fact in context if fact[0].startswith("not-")}
    complements = {fact[0] for fact in negated}

    names: dict[Operator, str] = {}
    operators, plan, allowed, uses = {}, list[Fact](), set[Fact](), list[Fact]()
    variants = Counter[str]()
    for move, context in zip(moves, contexts, strict=True):
        operator = _operator(move, context | set(uses[-1:] if _is_use(move) else ()), complements)
        if operator not in names:
            variants[move.verb] += 1
            number = variants[move.verb]
            names[operator] = verbs[move.verb] + (f"_{number}" if number > 1 else "")
        name, objects = names[operator], _objects(move)
        done = f"did-{name if _is_use(move) else move.verb}"
        operators[name] = Operator(
            move.verb,
            operator.parameters,
            operator.requires | {(f"may-{name}", *operator.parameters[1:])},
            operator.adds | (set() if move.verb in TAKING else {(done, *operator.parameters[1:])}),
            operator.deletes,
        )
        plan.append((name, move.gripper, *objects))
        allowed.add((f"may-{name}", *objects))
        uses += [(done, *objects)] if _is_use(move) else []

    free = {("free", move.gripper) for move in moves if not _held_by(move.gripper, first)}
    untrue = {fact for fact in negated if (fact[0].removeprefix("not-"), *fact[1:]) not in first}
    touched = {fact for move in moves for fact in move.after - move.before}
    goal = (last & touched) | set(uses) | _visits(moves)
    return PlanningTask(operators, first | free | untrue | allowed, frozenset(goal), plan)


def _is_use(move: Move) -> bool:
    return move.verb not in TAKING | LEAVING


def _objects(move: Move) -> tuple[str, ...]:
    return (move.thing, move.target) if move.target else (move.thing,)


def _held_by(gripper: str, state: Iterable[Fact]) -> set[Fact]:
    return {fact for fact in state if fact[:2] == ("holding", gripper)}


def _context(move: Move, changing: Mapping[str, set[Fact]], wholes: Mapping[str, str]) -> set[Fact]:
    """Return the facts that a move is to have as they were, of those that change at some time.

    What is used must be where it was, and hold what it held. What is carried or reached into must only be
    as open and as clear as it was.
    """
    thing, objects = move.thing, _objects(move)
    around = {*objects, *(wholes[one] for one in objects if one in wholes)}
    context = set()
    for fact in {fact for entity in around for fact in changing.get(entity, ())}:
        predicate, upper, lower = fact[0], fact[1], fact[-1]
        if fact in move.before:
            if predicate not in _SPATIAL or _is_use(move):
                context.add(fact)
        elif predicate in _SPATIAL and upper != thing and lower in around:
            is_lid = move.verb in ("put-in", "take-out") and predicate != "in"
            if _is_use(move) or lower == thing or is_lid:
                context.add((f"not-{predicate}", upper, lower))
    return context


def _operator(move: Move, context: set[Fact], complements: set[str]) -> Operator:
    """Lift a move. `complements` are the predicates `not-...`, which its effects keep true."""
    before, after = (
        state | (_held_by(move.gripper, state) or {("free", move.gripper)})
        for state in (move.before, move.after)
    )
    adds, deletes = after - before, before - after
    requires = context | deletes | (_held_by(move.gripper, before) or {("free", move.gripper)})
    variables = dict(zip((move.gripper, *_objects(move)), (GRIPPER, THING, TARGET), strict=False))

    def lifted(facts: Iterable[Fact], opposites: Iterable[Fact] = ()) -> frozenset[Fact]:
        negations = [(name, *fact[1:]) for fact in opposites if (name := f"not-{fact[0]}") in complements]
        return frozenset(
            (fact[0], *(variables.get(one, one) for one in fact[1:])) for fact in (*facts, *negations)
        )

    return Operator(
        move.verb, tuple(variables.values()), lifted(requires), lifted(adds, deletes), lifted(deletes, adds)
    )


def _visits(moves: Sequence[Move]) -> set[Fact]:
    """Return the moves that the end does not show: into a container, or of what ends where it began."""
    first, last = moves[0].before, moves[-1].after
    unmoved = {
        fact[2 if fact[0] == "holding" else 1] for fact in first & last if fact[0] in ("on", "in", "holding")
    }
    return {
        (f"did-{move.verb}", *_objects(move))
        for move in moves
        if move.verb in LEAVING
        and (move.thing in unmoved or (move.verb == "put-in" and ("in", *_objects(move)) not in last))
    }

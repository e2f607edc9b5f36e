"""A planning task as the text of PDDL files."""

import json
import re
import unicodedata
from collections.abc import Iterable, Mapping
from itertools import chain, count

from affkg.kg.export.pddl.observations import Fact
from affkg.kg.export.pddl.operators import GRIPPER, Operator, PlanningTask

HEADER = "; Written by affkg"
_LONGEST_SYMBOL = 40
_RESERVED = re.compile(
    r"(did|may|not|is|gripper)(-.*)?|and|or|imply|exists|forall|when|either|define|domain|problem|object|number"
    r"|at|over|all|start|end|assign|increase|decrease|minimize|maximize|preference|always|sometime|within"
    r"|total-time|total-cost|undefined|on|in|covers|holding|free|item|manipulator"
)
"""PDDL's words and the domain's, as some planners have one space for all names."""


class Symbols:
    """Gives names PDDL symbols that all differ."""

    def __init__(self) -> None:
        self._taken: set[str] = set()

    def new(self, name: str, kind: str) -> str:
        """Return a symbol like the name. It starts with `kind` where the name cannot stand alone."""
        letters = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
        stem = "-".join(re.findall("[a-z0-9]+", letters))[:_LONGEST_SYMBOL].rstrip("-")
        if not stem[:1].isalpha() or _RESERVED.fullmatch(stem):
            stem = f"{kind}-{stem}".rstrip("-")
        candidates = chain([stem], (f"{stem}-{number}" for number in count(2)))
        self._taken.add(symbol := next(one for one in candidates if one not in self._taken))
        return symbol


def comment(*values: object) -> str:
    """Return a comment of one line in ASCII, whatever the values hold."""
    return "; " + " ".join(map(json.dumps, values))


class TaskText:
    """`symbols` has the symbol of each entity, and `remarks` a comment on any."""

    def __init__(self, task: PlanningTask, name: str, symbols: Mapping[str, str], remarks: Mapping[str, str]):
        self._task, self._name, self._symbols, self._remarks = task, name, symbols, remarks
        self._lifted = {
            fact for one in task.operators.values() for fact in one.requires | one.adds | one.deletes
        }
        self._constants = {one for fact in self._lifted for one in fact[1:] if not one.startswith("?")}
        self._grippers = {fact[1] for fact in task.initial if fact[0] in ("free", "holding")}

    def domain(self) -> str:
        """Return the domain's file."""
        arities = {fact[0]: len(fact) - 1 for fact in self._lifted | self._task.initial}
        predicates = []
        for predicate, arity in sorted(arities.items()):
            kinds = ["manipulator" if predicate in ("free", "holding") else "item", "item"][:arity]
            typed = " ".join(f"?{name} - {kind}" for name, kind in zip("xy", kinds, strict=False))
            predicates.append(f"({predicate} {typed})")
        sections = [
            "  (:requirements :strips :typing)",
            "  (:types manipulator item)",
            *([_section(":constants", self._declarations(self._constants))] if self._constants else []),
            _section(":predicates", predicates),
            *(self._action(name, operator) for name, operator in self._task.operators.items()),
        ]
        return f"{HEADER}\n(define (domain {self._name}-domain)\n" + "\n".join(sections) + "\n)\n"

    def problem(self) -> str:
        """Return the problem's file."""
        objects = {one for fact in self._task.initial for one in fact[1:]} - self._constants
        sections = [
            f"  (:domain {self._name}-domain)",
            _section(":objects", self._declarations(objects)),
            _section(":init", self._facts(self._task.initial)),
            _section(":goal (and", self._facts(self._task.goal)) + ")",
        ]
        return f"{HEADER}\n(define (problem {self._name})\n" + "\n".join(sections) + "\n)\n"

    def plan(self, remarks: Iterable[str]) -> str:
        """Return the demonstration as a plan's file, with a comment before each action."""
        lines = (
            f"{remark}\n{self._fact(action)}\n"
            for action, remark in zip(self._task.plan, remarks, strict=True)
        )
        return f"{HEADER}\n" + "".join(lines)

    def _action(self, name: str, operator: Operator) -> str:
        parameters = (f"{one} - {'manipulator' if one == GRIPPER else 'item'}" for one in operator.parameters)
        effects = [*self._facts(operator.adds), *(f"(not {fact})" for fact in self._facts(operator.deletes))]
        return (
            f"  (:action {name}\n"
            f"    :parameters ({' '.join(parameters)})\n"
            f"    :precondition (and {' '.join(self._facts(operator.requires))})\n"
            f"    :effect (and {' '.join(effects)}))"
        )

    def _declarations(self, objects: Iterable[str]) -> list[str]:
        kinds = {one: "manipulator" if one in self._grippers else "item" for one in objects}
        return sorted(
            f"{self._symbols.get(one, one)} - {kind} {self._remarks.get(one, '')}".rstrip()
            for one, kind in kinds.items()
        )

    def _facts(self, facts: Iterable[Fact]) -> list[str]:
        return sorted(map(self._fact, facts))

    def _fact(self, fact: Fact) -> str:
        return f"({' '.join([fact[0], *(self._symbols.get(one, one) for one in fact[1:])])})"


def _section(title: str, lines: Iterable[str]) -> str:
    return f"  ({title}\n" + "".join(f"    {line}\n" for line in lines) + "  )"

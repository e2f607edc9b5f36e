"""A video's steps as an unbroken series of states, with the steps that perception missed filled in."""

from collections import defaultdict, deque
from dataclasses import dataclass
from itertools import count

from affkg.kg.export.pddl.observations import LEAVING, TAKING, UNSEEN, Fact, Observations, rest_fact
from affkg.kg.export.steps import ObservedStep

OPENING = {"open": ("is-closed", "is-open"), "close": ("is-open", "is-closed")}
"""The predicate that each verb ends, and the one that it begins."""
_IN_HAND = ("pour", "drink", "stir", "wipe")
"""These are done with a thing that is held, and that stays held."""
_SETTLING_S = 1.0
"""What comes to rest so soon after a step, as what was thrown or poured does, is that step's effect."""


@dataclass(frozen=True)
class Move:
    """One action of the demonstration. `free` is in neither state: a gripper that holds nothing is free."""

    verb: str
    gripper: str
    thing: str
    target: str | None
    """Of a verb that takes or leaves, the place."""
    before: frozenset[Fact]
    after: frozenset[Fact]
    step: ObservedStep | None
    """None if it was not seen, and is added to lead from one state to the next."""


class Demonstration:
    """The `moves` of a video, each of which starts in the state that the one before it ends in."""

    def __init__(self, seen: Observations) -> None:
        self.moves: list[Move] = []
        self._seen = seen
        self._upcoming = defaultdict[str, deque[ObservedStep]](deque)
        for step in seen.steps:
            self._upcoming[step.thing].append(step)
        self._location: dict[str, Fact] = {}
        """Each thing's `on`, `in` or `holding`."""
        self._since = defaultdict[str, int](lambda: seen.first_frame - 1)
        """The frame at which each thing's location was last set."""
        self._hands: dict[str, str | None] = {}
        """The hand that each held thing was seen in."""
        self._others: set[Fact] = set()
        """The facts of `covers`, `is-open` and `is-closed`."""
        for thing in dict.fromkeys([*seen.things, *self._upcoming]):
            self._start(thing)
        for step in seen.steps:
            self._catch_up(step.key_frame)
            self._follow(step)
        self._catch_up(seen.last_frame)

    def _start(self, thing: str) -> None:
        """Put a thing into the first state."""
        seen, steps = self._seen, self._upcoming[thing]
        if rest := seen.first_rest(thing, self._next_frame(thing)):
            self._rest(rest, seen.first_frame - 1)
        elif steps and steps[0].verb in TAKING:
            self._rest(self._place_of(steps[0]), seen.first_frame - 1)
        elif (
            steps
            and self._needs_holding(thing)
            and seen.is_touched(thing, seen.first_frame, seen.first_frame)
        ):
            self._location[thing] = "holding", self._free_gripper(), thing
        elif steps:
            self._rest(("on", thing, UNSEEN), seen.first_frame - 1)
        if verb := next((step.verb for step in steps if step.verb in OPENING), None):
            self._others.add((OPENING[verb][0], thing))

    def _catch_up(self, frame: int) -> None:
        """Move what has come to another place by a frame, although no step says so."""
        arrivals = [
            rest
            for thing, present in self._location.items()
            if not (present[0] == "holding" and self._needs_holding(thing))
            and (rest := self._seen.new_rest(thing, present, self._since[thing], frame))
        ]
        for rest in sorted(arrivals, key=lambda rest: rest.start):
            self._leave(rest_fact(rest), rest.start)

    def _follow(self, step: ObservedStep) -> None:
        thing, frame = step.thing, step.key_frame
        if step.verb in TAKING and self._location[thing] != (origin := self._place_of(step)):
            self._leave(origin, frame)
        self._upcoming[thing].popleft()
        if step.verb in TAKING:
            self._take(thing, frame, step)
        elif step.verb in LEAVING:
            self._leave(self._place_of(step), frame, step)
        else:
            self._use(step)

    def _place_of(self, step: ObservedStep) -> Fact:
        """Return the rest that a step takes its thing from, or brings it to."""
        predicate, thing = (TAKING | LEAVING)[step.verb], step.thing
        if step.target and step.verb != "pick":
            return predicate, thing, step.target
        stated = [rest_fact(one) for one in self._seen.own_rests(step)]
        present = self._location.get(thing, ("holding",))
        if step.verb in TAKING and (present in stated or (not stated and present[0] != "holding")):
            return present
        return stated[0] if stated else (predicate, thing, UNSEEN)

    def _take(self, thing: str, frame: int, step: ObservedStep | None = None) -> None:
        """Have a thing held, if it is not."""
        predicate, _, place = self._location[thing]
        if predicate == "holding":
            return
        self._release_lost(frame)
        before, gripper = self._state(), self._free_gripper()
        self._locate(thing, ("holding", gripper, thing), frame)
        self._hands[thing] = step.hand if step else None
        verb = next(verb for verb in TAKING if TAKING[verb] == predicate)
        self.moves.append(Move(verb, gripper, thing, place, before, self._state(), step))

    def _leave(self, rest: Fact, frame: int, step: ObservedStep | None = None) -> None:
        predicate, thing, place = rest
        self._take(thing, frame)
        before, gripper = self._state(), self._location[thing][1]
        self._rest(rest, frame)
        verb = next(verb for verb in LEAVING if LEAVING[verb] == predicate)
        self.moves.append(Move(verb, gripper, thing, place, before, self._state(), step))

    def _use(self, step: ObservedStep) -> None:
        """Follow a step of any verb but those that take and leave."""
        thing, frame = step.thing, step.key_frame
        if self._location[thing][2] != step.target and (step.verb in _IN_HAND or self._seen.is_lifted(step)):
            self._take(thing, frame)
        self._release_lost(frame, but=thing)
        held = [thing, *(other for other, hand in self._hands.items() if step.hand in (hand, None))]
        grippers = [fact[1] for other in held if (fact := self._location[other])[0] == "holding"]
        gripper = grippers[0] if grippers else self._free_gripper()
        if step.verb in OPENING and (OPENING[step.verb][1], thing) in self._others:
            undoing = next(verb for verb in OPENING if verb != step.verb)
            before = self._state()
            self._others ^= {(predicate, thing) for predicate in OPENING[undoing]}
            self.moves.append(Move(undoing, gripper, thing, None, before, self._state(), None))
        before = self._state()
        self._others ^= {(predicate, thing) for predicate in OPENING.get(step.verb, ())}
        self._apply_effects(step)
        self.moves.append(Move(step.verb, gripper, thing, step.target, before, self._state(), step))

    def _apply_effects(self, step: ObservedStep) -> None:
        """Move a step's thing, and what it held, to where they come to rest with no step of their own."""
        seen, end = self._seen, step.node.properties["end_frame"]
        contents = [
            thing
            for thing, (predicate, _, place) in self._location.items()
            if predicate != "holding"
            and place == step.thing
            and not seen.is_touched(thing, step.key_frame, end)
        ]
        for thing in contents + ([] if step.verb in _IN_HAND else [step.thing]):
            until = min(seen.later(end, _SETTLING_S), self._next_frame(thing))
            if rest := seen.new_rest(thing, self._location[thing], self._since[thing], until):
                self._rest(rest_fact(rest), rest.start)

    def _release_lost(self, frame: int, but: str | None = None) -> None:
        """Put down what no hand is on any more, so that what was lost from sight takes up no gripper."""
        for thing, fact in list(self._location.items()):
            if (
                fact[0] == "holding"
                and thing != but
                and not (self._needs_holding(thing) or self._seen.is_touched(thing, frame, frame))
            ):
                self._leave(("on", thing, UNSEEN), frame)

    def _locate(self, thing: str, location: Fact, frame: int) -> None:
        self._location[thing], self._since[thing] = location, frame
        self._hands.pop(thing, None)
        self._others -= {fact for fact in self._others if fact[:2] == ("covers", thing)}

    def _rest(self, rest: Fact, frame: int) -> None:
        self._locate(rest[1], rest, frame)
        self._others |= self._seen.covered(rest[1], frame, self._next_frame(rest[1]))

    def _needs_holding(self, thing: str) -> bool:
        return bool(steps := self._upcoming[thing]) and steps[0].verb in (*LEAVING, *_IN_HAND)

    def _next_frame(self, thing: str) -> int:
        return steps[0].key_frame if (steps := self._upcoming[thing]) else self._seen.last_frame

    def _free_gripper(self) -> str:
        busy = {fact[1] for fact in self._location.values() if fact[0] == "holding"}
        return next(name for number in count(1) if (name := f"gripper-{number}") not in busy)

    def _state(self) -> frozenset[Fact]:
        return frozenset({*self._location.values(), *self._others})

"""Which facts hold when, from the engine's contacts and poses alone."""

import re
from dataclasses import dataclass
from itertools import groupby

import numpy as np
from numpy.typing import NDArray
from scipy.ndimage import maximum_filter1d, minimum_filter1d

from simulator.limbs import rotation
from simulator.physics import RATE, Trace
from simulator.stage import HAND, SURFACE, Fact, MisfireError, Stage

Flags = NDArray[np.bool_]

MARGIN = 0.1
"""A frame less than this many seconds from a change of a fact is not scored for it."""
_CHATTER = 0.05
"""A contact that breaks for no longer than this, as rolling and sliding ones do, has not broken."""
_SLENDER = 4
"""A thing this many times as tall as it is wide is a stick, which juts out of what it is in."""


@dataclass(frozen=True)
class Course:
    """One fact through a scene, at the engine's sampling rate."""

    holds: Flags
    moot: Flags
    """Where neither answer is wrong."""

    @property
    def unscored(self) -> Flags:
        """Where it is moot, or about to change, or has just changed."""
        window = 2 * round(MARGIN * RATE) - 1
        changing = maximum_filter1d(self.holds, window) != minimum_filter1d(self.holds, window)
        return np.asarray(changing | maximum_filter1d(self.moot, window))


def courses(stage: Stage, trace: Trace) -> dict[Fact, Course]:
    """Return every fact that ever holds or is moot. Of grains, only what contains them is kept."""
    count, found = len(stage.things), {}
    never = np.zeros(len(trace.things), bool)
    for n, thing in enumerate(stage.things):
        away = ~stage.view.shows(trace.things[:, n, :3], trace.times)
        grounded = steady(trace.bearing[:, count, n])
        facts = {("touches", HAND): (steady(trace.touching[:, count + 1, n]), never)}
        for m, other in enumerate(stage.things):
            if m == n or not other.scored:
                continue
            within = upturned = dipped = never
            if other.hollow:
                turn = rotation(trace.things[:, m])
                within = other.encloses(
                    turn.apply(trace.things[:, n, :3] - trace.things[:, m, :3], inverse=True)
                )
                upturned = turn.apply((0, 0, 1))[:, 2] < -0.9
                if thing.half[2] > _SLENDER * thing.half[0]:
                    tip = trace.things[:, n, :3] - rotation(trace.things[:, n]).apply((0, 0, thing.half[2]))
                    dipped = other.encloses(turn.apply(tip - trace.things[:, m, :3], inverse=True))
            facts["contains", other.name] = within, (within & upturned) | dipped
            facts["supports", other.name] = steady(trace.bearing[:, m, n]) & ~within, within & ~upturned
            # Contacts are soft, so a hard landing can press through a container's thin bottom for an instant.
            grounded &= ~within | upturned
        facts["supports", SURFACE] = grounded, never
        for (relation, subject), (holds, moot) in facts.items():
            if (thing.scored or relation == "contains") and (holds.any() or moot.any()):
                found[relation, subject, thing.name] = Course(holds, moot | (away & holds))
    return found


def check_intent(stage: Stage, trace: Trace, found: dict[Fact, Course]) -> None:
    """Raise `MisfireError` unless every fact takes the course that the script intends."""
    if trace.touching[:, -2, -3:-1].any():
        raise MisfireError("an arm strikes the surface or another arm")
    for fact in sorted(found.keys() | stage.intended.keys()):
        course = "".join(str(int(value)) for value, _ in groupby(found[fact].holds)) if fact in found else "0"
        intended = stage.intended.get(fact, "0")
        if not re.fullmatch(intended, course):
            raise MisfireError(f"{fact[1]} {fact[0]} {fact[2]} went {course}, not {intended}")


def steady(contact: Flags) -> Flags:
    """Close the breaks in a contact that are only chatter."""
    window = round(_CHATTER * RATE) + 1
    return np.asarray(minimum_filter1d(maximum_filter1d(contact, window), window))

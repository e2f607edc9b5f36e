"""What does not belong to the fixed scene."""

from collections.abc import Callable
from dataclasses import dataclass, field

import cv2
import numpy as np

from affkg.ingest.geometry.arrays import Array, Floats, Mask, compiled
from affkg.ingest.geometry.regions import grown, opened
from affkg.ingest.geometry.surfaces import Surface, clearance
from affkg.ingest.geometry.view import View, tolerance, tone_distance
from affkg.ingest.sampling import mapped, spaced

WITNESSES = 10
PEOPLE_S = 3.5
"""People are looked for this often."""

FIXED, GROUND, MOBILE = 0, 1, 2
_CERTAIN = 100
_THERE, _GONE, _BACK, _PERSON = 1, 2, 3, 4


@dataclass(eq=False)
class Shot:
    """A view, and what perception knows of each of its pixels."""

    view: View
    state: Array
    """FIXED, GROUND (on a surface) or MOBILE (where, at another time, there is nothing)."""
    owner: Array = field(init=False)
    """The label of the object that each pixel shows, or 0."""
    sureness: Array = field(init=False)

    def __post_init__(self) -> None:
        self.owner = np.zeros(self.state.shape, np.uint16)
        self.sureness = np.zeros(self.state.shape, np.uint8)


class _Witness:
    """A view of another time. What stands in the space that it saw empty has moved."""

    def __init__(self, view: View) -> None:
        self.view = view
        holes = view.depth == 0
        # The nearest reading around each pixel: an edge that wavers is no free space.
        self.free = cv2.erode(np.where(holes, np.float32(1e3), view.depth), np.ones((5, 5), np.uint8))
        self.free[(cv2.blur(holes.view(np.uint8) * 100, (5, 5)) > 25) & (self.free < 1e3)] = 0
        self.free[view.blind] = 0
        self.people = np.zeros_like(holes)
        """Pixels known to show a person, who is mobile even where they never move."""


class Backdrop:
    """Turns each window of views into shots, by comparing them with a few of these and of earlier ones."""

    def __init__(self, surfaces: list[Surface]) -> None:
        self._surfaces = surfaces
        self._earlier: list[_Witness] = []

    def shots(
        self, views: list[View], find_people: Callable[[Shot], Mask] | None = None
    ) -> tuple[list[Shot], dict[Shot, Mask]]:
        """Return the shots, and the people in the few that were searched for them."""
        searches = 2 + int((views[-1].seconds - views[0].seconds) / PEOPLE_S)
        watched = spaced(views, searches) if find_people else []
        called = {*watched, *spaced(views, WITNESSES)}
        witnesses = {view: _Witness(view) for view in views if view in called}
        panel = [*self._earlier, *witnesses.values()]
        people = {view: find_people(_shot(view, panel, self._surfaces)) for view in watched if find_people}
        for view, mask in people.items():
            witnesses[view].people = grown(mask, -1)
        self._earlier = spaced(panel, 4)
        shots = mapped(lambda view: _shot(view, panel, self._surfaces), views)
        return shots, {shot: people[shot.view] for shot in shots if shot.view in people}


def _shot(view: View, witnesses: list[_Witness], surfaces: list[Surface]) -> Shot:
    """Sort a view's pixels, by witnesses in the order of time."""
    shape = view.depth.shape
    votes, agreed, story = (np.zeros(shape, np.int8) for _ in range(3))
    behind = np.zeros(shape, np.float32)
    for witness in witnesses:
        other = witness.view
        step = np.linalg.solve(other.pose, view.pose).astype(np.float32)
        fixed = bool(np.abs(step - np.eye(4)).max() < 1e-5)
        evidence = (other.depth, other.tone, witness.free, witness.people)
        _vote((votes, agreed, story, behind), (view.depth, view.tone, view.lens), step, fixed, evidence)
    # What is nearly always there, and comes back exactly, is a door or a drawer.
    votes[(story == _BACK) & (agreed > 1)] = 0
    ground = clearance(view, view.cloud(), surfaces) == 0
    mobile = opened((votes >= 2) & (view.depth > 0) & ~ground)
    _spread(mobile, grown(mobile, -2), (votes > 0) & (view.depth == 0), behind, view.depth, view.tone)
    state = ground.view(np.uint8) * np.uint8(GROUND)
    state[opened(mobile)] = MOBILE
    return Shot(view, state)


@compiled
def _spread(mobile: Mask, core: Mask, changing: Mask, behind: Floats, depth: Floats, tone: Array) -> None:
    """Carry what is mobile on into pixels with no depth, for as far as they keep its colour.

    It stops where the same colour is known from something farther: that is only the sensor's shadow.
    """
    height, width = mobile.shape
    origin, queue = np.full(mobile.size, -1, np.int32), np.empty(mobile.size, np.int32)
    starts = np.flatnonzero(core)
    origin[starts], queue[: len(starts)], head, tail = starts, starts, 0, len(starts)
    while head < tail:
        y, x = divmod(queue[head], width)
        source = origin[queue[head]]
        row, column = divmod(source, width)
        head += 1
        for v, u in ((y - 1, x), (y + 1, x), (y, x - 1), (y, x + 1)):
            if not (0 <= v < height and 0 <= u < width) or origin[v * width + u] >= 0:
                continue
            if not (mobile[v, u] or (changing[v, u] and behind[v, u] < depth[row, column] + 0.05)):
                continue
            if (
                tone_distance(tone[v, u], tone[y, x]) < 7
                and tone_distance(tone[v, u], tone[row, column]) < 22
            ):
                mobile[v, u], origin[v * width + u], queue[tail] = True, source, v * width + u
                tail += 1


@compiled
def _vote(
    tallies: tuple[Array, ...],
    seen: tuple[Array, ...],
    step: Floats,
    fixed: bool,
    evidence: tuple[Array, ...],
) -> None:
    """Add one witness's word on each pixel. `step` leads from the view's optical frame to the witness's."""
    votes, agreed, story, behind = tallies
    depth, tone, lens = seen
    other_depth, other_tone, free, people = evidence
    height, width = depth.shape
    for v in range(height):
        for u in range(width):
            z, row, column = depth[v, u], v, u
            if z == 0:
                if fixed and (people[v, u] or tone_distance(tone[v, u], other_tone[v, u]) > 14):
                    votes[v, u] = 1
                elif fixed and tone_distance(tone[v, u], other_tone[v, u]) < 6:
                    behind[v, u] = max(behind[v, u], other_depth[v, u])
                continue
            if not fixed:
                x, y = (u - lens[2]) / lens[0] * z, (v - lens[3]) / lens[1] * z
                ahead = step[2, 0] * x + step[2, 1] * y + step[2, 2] * z + step[2, 3]
                if ahead < 0.1:
                    continue
                column = int(
                    (step[0, 0] * x + step[0, 1] * y + step[0, 2] * z + step[0, 3]) / ahead * lens[0]
                    + lens[2]
                    + 0.5
                )
                row = int(
                    (step[1, 0] * x + step[1, 1] * y + step[1, 2] * z + step[1, 3]) / ahead * lens[1]
                    + lens[3]
                    + 0.5
                )
                if not (0 <= row < height and 0 <= column < width):
                    continue
                z = ahead
            room, slack = free[row, column] - z, tolerance(z, lens[4]) * (1 if fixed else 2)
            off = abs(other_depth[row, column] - z)
            if people[row, column] and off < 0.08 and tone_distance(tone[v, u], other_tone[row, column]) < 22:
                votes[v, u], story[v, u] = _CERTAIN, _PERSON
            elif off < slack:
                agreed[v, u] += 1
                story[v, u] += story[v, u] in (0, _GONE)
            elif room > 0.7 * slack:
                # A small step counts only where the colour changed too. No reading at all counts for less.
                has_changed = tone_distance(tone[v, u], other_tone[row, column]) > 16
                if room < 100 and (has_changed or room > 2.5 * slack):
                    votes[v, u] = _CERTAIN
                    story[v, u] += story[v, u] == _THERE
                    agreed[v, u] -= 2
                elif room >= 100 and votes[v, u] != _CERTAIN:
                    votes[v, u] += 1 if has_changed else -2

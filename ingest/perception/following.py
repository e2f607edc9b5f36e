"""Following one rigid object from view to view, forwards or backwards in time."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from affkg.ingest.geometry.arrays import Array, Floats, Mask, compiled
from affkg.ingest.perception.colours import look_up
from affkg.ingest.perception.foreground import FIXED, MOBILE, Shot
from affkg.ingest.perception.template import Template, agreement

SEEN = 0.12
"""An object is seen if this share of its template is confirmed."""
FOUND = 0.38
"""The share that it takes to find an object away from where it was."""
FAINT = 0.45
"""Below this score, the place of an object that has left its rest is a guess."""
SLIPS_AWAY_S = 0.45
"""For this long after it was last seen, an object may move on out of sight."""
SPEED = 1.0
"""Metres a second at which hands commonly carry things."""

_STEPS = np.random.default_rng(0).standard_normal((420, 6))


@dataclass(frozen=True)
class Fit:
    """A pose in the world, and the shares of the template that a view confirms and refutes there."""

    pose: Floats
    confirmed: float
    refuted: float
    is_moving: bool = False
    """It has left the place where it last rested, and has not come to rest again."""

    @property
    def score(self) -> float:
        return self.confirmed - self.refuted

    @property
    def is_faint(self) -> bool:
        return self.is_moving and self.score < FAINT


class Follower:
    """Keeps an object where it was for as long as the views allow, and else searches for it."""

    def __init__(self, template: Template, pose: Floats, seconds: float) -> None:
        self.template = template
        self._pose, self._velocity = pose, np.zeros(3)
        self._rest = pose
        self._seconds = self._seen_at = seconds
        self._settled = 1.0
        """The score when it last came to rest or was searched for."""
        self._lost = False

    @property
    def rests(self) -> bool:
        return not self._lost and not self._velocity.any()

    def step(self, shot: Shot, taken: Mask) -> Fit | None:
        """Return the object's place in the next shot, seen or hidden, or None if it is unknown."""
        view = shot.view
        self._to_camera = np.linalg.inv(view.pose)
        rest = np.r_[
            (self._to_camera @ self._rest[:, 3])[:3],
            np.inf if self.template.is_flat else 0.02 + 0.5 * self.template.radius,
        ]
        self._scene = (view.depth, view.tone, shot.state, taken, view.lens, rest)
        elapsed, unseen_for = abs(view.seconds - self._seconds), abs(view.seconds - self._seen_at)
        stay = self._fit(self._pose)
        fit: Fit | None = stay
        if self._lost:
            fit = self._find(shot, taken, stay, unseen_for)
        elif self._velocity.any() or abs(stay.score - self._settled) > 0.04 or stay.confirmed < SEEN:
            fit = self._move(shot, taken, stay, elapsed, unseen_for)
            self._settled = fit.score if fit else 0.0
        has_moved = fit is not None and not self._lost and elapsed > 0
        self._velocity = (fit.pose - self._pose)[:3, 3] / elapsed if fit and has_moved else np.zeros(3)
        self._seconds, self._lost = view.seconds, fit is None
        if fit:
            self._pose = fit.pose
            if fit.confirmed >= SEEN:
                self._seen_at = view.seconds
            if self.rests and fit.score > 0.6:
                self._rest = fit.pose
            fit = replace(fit, is_moving=self._rest is not fit.pose)
        return fit

    def _move(self, shot: Shot, taken: Mask, stay: Fit, elapsed: float, unseen_for: float) -> Fit | None:
        reach = 0.02 + SPEED * elapsed
        was_moving = bool(self._velocity.any())
        best = self._refine(self._pose, 0.25 * reach if was_moving else 0.01, reach)
        if was_moving:
            onward = _shifted(self._pose, self._velocity * elapsed)
            best = max(best, self._refine(onward, 0.015, reach), key=lambda fit: self._worth(fit, reach))
        # Colour moves an object far only once its old place is seen to be empty.
        if best.score < 0.6 and (was_moving or stay.refuted > 0.1):
            for leap in self._leaps(shot, taken, reach):
                needed = 2 * SEEN if stay.refuted > 0.1 else FOUND
                if leap.confirmed > needed and self._worth(leap, reach) > self._worth(best, reach) + 0.03:
                    best = leap
        gain = self._worth(best, reach) - stay.score
        if gain < (0.025 if was_moving else 0.06) or (
            stay.refuted < 0.03 and best.confirmed < (2 * SEEN if was_moving else 0.55)
        ):
            best = stay
        if best.confirmed >= SEEN:
            return best if best.refuted < 0.15 + best.confirmed and self._worth(best, reach) > -0.1 else None
        if unseen_for > SLIPS_AWAY_S:
            best = stay
        column, row, _ = shot.view.project(best.pose[None, :3, 3])[0]
        camera = shot.view.camera
        if best.pose is not self._rest and not (0 <= column < camera.width and 0 <= row < camera.height):
            return None
        return best if best.refuted < 0.25 else None

    def _find(self, shot: Shot, taken: Mask, stay: Fit, unseen_for: float) -> Fit | None:
        reach = 0.05 + SPEED * unseen_for
        options = [stay, self._fit(self.template.home), *self._leaps(shot, taken, reach)]
        best = max(options, key=lambda fit: self._worth(fit, reach))
        return best if best.score > (FOUND if unseen_for > 1 else 0.7 * FOUND) else None

    def _leaps(self, shot: Shot, taken: Mask, reach: float) -> list[Fit]:
        """Return fits at the places where things that move have the object's colours."""
        view, template = shot.view, self.template
        free = (shot.state != FIXED if template.is_flat else shot.state == MOBILE) & ~taken
        votes = np.zeros(free.shape, np.float32)
        votes[free] = np.clip(look_up(template.odds, view.tone[free]) - 0.5, 0, 2) / 2
        distance = max(float(view.project(self._pose[None, :3, 3])[0, 2]), 0.3)
        side = np.sqrt(template.area) * view.camera.fx / distance
        half = max(2, int(side / 2))
        density = cv2.blur(votes, (2 * half + 1,) * 2)
        fits = []
        for _ in range(2):
            _, most, _, (x, y) = cv2.minMaxLoc(density)
            if most < 0.08:
                break
            window = np.zeros_like(free)
            window[max(y - half, 0) : y + half + 1, max(x - half, 0) : x + half + 1] = True
            cv2.circle(density, (x, y), 2 * half, 0, -1)
            window &= votes > 0.25
            points = view.points(window)
            if len(points) < 0.2 * window.sum():
                points = view.points(window, np.full_like(view.depth, distance))
            if len(points):
                centre = np.median(points, axis=0)
                turned = not np.allclose(self._pose[:3, :3], np.eye(3), atol=0.3)
                for pose in (self._pose, template.home)[: 1 + turned]:
                    fits.append(
                        self._refine(_shifted(pose, centre - pose[:3, 3]), 0.3 * template.radius, reach)
                    )
        return fits

    def _fit(self, pose: Floats) -> Fit:
        return Fit(pose, *agreement(self.template.probes, self._to_camera @ pose, self._scene))

    def _refine(self, pose: Floats, spread: float, reach: float) -> Fit:
        before = self._to_camera @ self._pose
        found = _search(
            self.template.probes, self._to_camera @ pose, before, self._scene, spread, reach, _STEPS
        )
        fit = self._fit(np.linalg.solve(self._to_camera, found))
        # A template of few pixels fits somewhere by chance.
        doubt = np.interp(len(self.template.points), [60, 200], [0.45, 0])
        return replace(fit, confirmed=max(0.0, fit.confirmed - doubt))

    def _worth(self, fit: Fit, reach: float) -> float:
        return fit.score - _effort(fit.pose, self._pose, reach)


def _shifted(pose: Floats, shift: Floats) -> Floats:
    result = pose.copy()
    result[:3, 3] += shift
    return result


@compiled
def _effort(pose: Floats, before: Floats, reach: float) -> float:
    """Return what a move costs in score: where the picture cannot tell, an object stays as it was."""
    distance = trace = 0.0
    for row in range(3):
        distance += (pose[row, 3] - before[row, 3]) ** 2
        for column in range(3):
            trace += pose[row, column] * before[row, column]
    turn = np.sqrt(max(0.0, 3 - trace))
    haste = np.sqrt(distance) / reach
    return float(0.07 * haste + 0.2 * max(0.0, haste - 1) ** 2 + 0.1 * turn * min(1.0, np.sqrt(0.12 / reach)))


@compiled
def _search(
    probes: tuple[Array, ...],
    start: Floats,
    before: Floats,
    scene: tuple[Array, ...],
    spread: float,
    reach: float,
    steps: Floats,
) -> Floats:
    """Climb the score by ever smaller random shifts and turns. It has edges, so gradients would not do."""
    best, trial = start.copy(), start.copy()
    confirmed, refuted = agreement(probes, best, scene)
    record = confirmed - refuted - _effort(best, before, reach)
    for k in range(len(steps)):
        cooled = k / len(steps)
        shift, turn = spread ** (1 - cooled) * 0.002**cooled, 0.25 * 0.15**cooled
        trial[:] = best
        if k % 3 != 2:
            for axis in range(3):
                trial[axis, 3] += shift * steps[k, axis]
        if k % 3 and cooled > 0.1:
            first, second = (k // 3) % 3, (k // 3 + 1) % 3
            sine, cosine = np.sin(turn * steps[k, 3]), np.cos(turn * steps[k, 3])
            for column in range(3):
                trial[first, column] = cosine * best[first, column] - sine * best[second, column]
                trial[second, column] = sine * best[first, column] + cosine * best[second, column]
        confirmed, refuted = agreement(probes, trial, scene)
        worth = confirmed - refuted - _effort(trial, before, reach)
        if worth > record:
            best[:], record = trial, worth
    return best

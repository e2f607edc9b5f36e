"""How one object moves."""

from collections.abc import Mapping

import numpy as np
from scipy.ndimage import median_filter

from affkg.ingest.geometry.arrays import Floats, Mask
from affkg.ingest.motion.bearings import UPRIGHT_DEGREES, bearings
from affkg.ingest.motion.courses import LOST_S, SHIFT_M, Course, around, bridged, duration, onset
from affkg.ingest.motion.figures import Figures
from affkg.ingest.motion.states import States
from affkg.ingest.stretches import neighbours, runs

LIFT_M = 0.01
"""An object that stays this near to the height at which it rests, beyond the slack, has not been lifted."""
TILT_DEGREES = 30
"""An object is tilted from here until it is back within `UPRIGHT_DEGREES`."""
PLUNGE_M_S = 0.6
"""The speed downwards after falling 2 cm."""
FLIGHT_M, FLIGHT_M_S = 0.1, 0.5
"""The least way and speed, on the level, of a fall that is a flight."""
GRIP_M = 0.045
UNATTENDED_S = 5.0
"""What hangs still for longer than this, with no hand seen on it, rests on something that was not found."""
DRIFT = 0.5
"""What nobody touches may seem to move by this share of the way that the camera goes."""
ROLL_M, ROLL_S, FRICTION_M_S2 = 0.06, 0.35, 1.1
"""What rolls keeps going: sliding friction takes 2 m/s from the speed in a second, or more."""
SLIDE_M = 0.035
TURNS, CIRCLE_M = 1.0, 0.012
"""Circling takes so many turns, at least this wide."""
_WOBBLE_S = 0.45
"""A circle may run straight for this long, which is one step at five frames a second."""


class Manners:
    """The frames of each relation of the `motion` calculus, for an object that travels."""

    def __init__(
        self, course: Course, courses: Mapping[str, Course], states: States, figures: Figures
    ) -> None:
        self.name, self.course, self._figures, self._seconds = course.name, course, figures, course.seconds
        self.seen, self.touched = states.seen(self.name), states.ever(self.name, "C", "hand")
        self._inside, rides = states.ever(self.name, "Cont"), states.never()
        for bearer, frames in (*states.of(self.name, "Sup").items(), *states.of(self.name, "Cont").items()):
            if bearer in courses:
                rides |= frames & courses[bearer].moving
        self.grounded = self._grounded(states.ever(self.name, "Sup"))
        moving = self._moves()
        own = moving & ~rides
        falling, flying = self._falls(own)
        aloft = course.followed & ~self.grounded & ~self._inside & ~falling & ~flying
        attended = bridged(self.touched | moving, self._seconds, UNATTENDED_S)
        carried = self._where(self._where(aloft & attended, self.touched), own)
        # Without depth its distance is a guess, which wanders as if it slid.
        level = own & self.grounded & course.stances[0].measured
        rolling = self._rolls(level & ~self._inside)
        rests = (self.grounded | self._inside) & ~moving & course.known
        tilt, self.mouth = bearings(course, rests & ~self.touched if (rests & ~self.touched).any() else rests)
        handled = (carried | self.touched) & course.followed
        tilted = self._where(handled & (tilt > UPRIGHT_DEGREES), self.seen & (tilt > TILT_DEGREES))
        self.frames: dict[str, Mask] = {
            "moving": moving,
            "carried": carried,
            "tilted": tilted,
            "falling": falling,
            "flying": flying,
            "rolling": rolling,
            "sliding": self._slides(level & ~rolling),
            "circling": self._stirs(own & handled, states),
        }

    def _where(self, frames: Mask, wanted: Mask, share: float = 0) -> Mask:
        """Return the stretches of `frames` in which more than a share of the frames is `wanted`."""
        kept = np.zeros_like(frames)
        for run in runs(frames):
            kept[run] = wanted[run].mean() > share
        return kept

    def _moves(self) -> Mask:
        course, moving = self.course, self._where(self.course.moving, self.seen, 0.3)
        for run in list(runs(moving)):
            if not self.touched[around(run, self._seconds, 0.3, 0)].any():
                eyes = np.array([course.at(place).eye for place in range(onset(run).start, run.stop)])
                way, drift = (np.linalg.norm(np.ptp(own, axis=0)) for own in (course.path[onset(run)], eyes))
                moving[run] = way > SHIFT_M + DRIFT * drift
        return moving

    def _grounded(self, supported: Mask) -> Mask:
        """Add the times without support in which it stays at the height that it had with it."""
        grounded, height = supported.copy(), self.course.path[:, 2]
        for run in runs(~supported & ~self._inside & self.course.followed):
            if self.touched[run].mean() > 0.5 and duration(run, self._seconds) > 1:
                continue  # A bottle that is tipped in the hand has its middle no higher than it stood.
            for end in (end for end in neighbours(run, len(supported)) if supported[end]):
                rise = np.percentile(np.abs(height[run] - height[end]), 80)
                grounded[run] |= rise < LIFT_M + 1.5 * self.course.slack
        return grounded

    def is_free(self, place: int) -> bool:
        """Say whether no hand is near enough to have hold of it."""
        reach, _ = self._figures.nearest_hand(place, self.course.at(place).points)
        return reach > GRIP_M + self.course.slack

    def _falls(self, moving: Mask) -> tuple[Mask, Mask]:
        """A hand may swing a thing down as fast as it would fall, but is then still on it at the bottom."""
        course, seconds = self.course, self._seconds
        falling, flying = np.zeros_like(moving), np.zeros_like(moving)
        climb, pace = course.velocity[:, 2], np.linalg.norm(course.velocity[:, :2], axis=1)
        rests = self.grounded | self._inside
        pull = np.r_[np.diff(climb) / np.maximum(np.diff(seconds), 1e-3), 0]
        for run in runs(moving & (climb < -0.1)):
            last, drop = run.stop - 1, -np.diff(course.path[[onset(run).start, run.stop - 1], 2])[0]
            landing = around(slice(last, run.stop), seconds, 0, 0.25)
            if (
                climb[run].min() > -PLUNGE_M_S
                or drop < 0.04 + 2 * course.slack
                or not course.at(last).measured
                or max(course.at(place).visibility for place in range(run.start, run.stop)) < 0.5
                or self.touched[landing].any()
                or not self.is_free(last)
                or not (self.seen[run].sum() >= 3 or rests[around(landing, seconds, 0, 0.7)].any())
                # Whatever is lowered for longer than a fall from that height would take is held.
                or duration(run, seconds) > np.sqrt(2 * drop / 9.8) + 0.35
            ):
                continue
            falling[around(run, seconds, 0.01, 0.01)], first = True, run.start
            while (
                first > 1
                and pace[first - 1] > FLIGHT_M_S
                and (pull[first - 2] < -4 or not self.touched[first - 1])
            ):
                first -= 1
            flight = slice(first, run.stop)
            is_far = np.linalg.norm(course.shift(flight)) > FLIGHT_M + course.slack
            if is_far and np.median(pace[flight]) > FLIGHT_M_S:
                flying[around(flight, seconds, 0.01, 0.01)] = True
        return falling, flying

    def _rolls(self, moving: Mask) -> Mask:
        """Its turning seldom shows, so this goes by how slowly it loses speed once it is let go."""
        course, rolling, free = self.course, np.zeros_like(moving), moving & ~self.touched
        for run in runs(free):
            first = next((place for place in range(run.start, run.stop) if self.is_free(place)), run.stop)
            own = slice(first, run.stop)
            if run.stop - first < 2 or duration(own, self._seconds) < ROLL_S:
                continue
            halves = slice(first, (first + run.stop) // 2), slice((first + run.stop) // 2, run.stop)
            ways = [np.linalg.norm(course.shift(half)) for half in halves]
            early, late = (
                way / duration(half, self._seconds) for way, half in zip(ways, halves, strict=True)
            )
            braking = (early - late) / (duration(own, self._seconds) / 2)
            rolling[run] = (
                sum(ways) > ROLL_M + 2 * course.slack
                and late < 1.3 * early
                and braking < FRICTION_M_S2
                and self.seen[own].mean() > 0.6
                and np.mean([self.is_free(place) for place in np.linspace(first, run.stop - 1, 7, dtype=int)])
                > 0.7
            )
        return rolling

    def _slides(self, moving: Mask) -> Mask:
        sliding = np.zeros_like(moving)
        for run in runs(moving):
            sliding[run] = (
                np.linalg.norm(np.ptp(self.course.path[onset(run), :2], axis=0))
                > SLIDE_M + 2 * self.course.slack
            )
        return sliding

    def _stirs(self, moving: Mask, states: States) -> Mask:
        """A thin tool shows poorly, so the hand's way counts too while it has the tool."""
        circling = self._circles(self.course.path[:, :2], moving)
        for name, touches in states.of(self.name, "C").items():
            path = np.full((len(moving), 2), np.nan)
            held = self._where(bridged(touches, self._seconds, 2 * LOST_S), moving)
            for place in np.flatnonzero(held).tolist():
                if hand := self._figures.hands.get(place, {}).get(name):
                    path[place] = hand.points[:, :2].mean(axis=0)
            circling |= self._circles(path, ~np.isnan(path[:, 0]))
        return circling

    def _circles(self, path: Floats, moving: Mask) -> Mask:
        """`path` is (frames, 2), as seen from above."""
        slack, circling = self.course.slack, np.zeros_like(moving)
        for run in (run for run in runs(moving) if run.stop - run.start > 5):
            steps = np.nan_to_num(np.diff(path[run], axis=0, prepend=path[onset(run)][:1])) @ [1, 1j]
            turn = np.angle(steps * np.conj(np.roll(steps, 1))) / (2 * np.pi)
            # A sharp turn is a reversal, and a short step points anywhere.
            counts = (np.abs(turn) < 0.4) & (np.abs(steps) > 0.002 + 0.5 * slack)
            for sense in (1, -1):
                bends = (median_filter(sense * turn, 3) > 0.02) & counts
                for part in runs(bridged(bends, self._seconds[run], _WOBBLE_S)):
                    is_wide = np.ptp(path[run][part], axis=0).min() > CIRCLE_M + slack
                    circling[run][part] |= is_wide and sense * turn[part][bends[part]].sum() > TURNS
        return circling

"""What a whole person does. The left hand is an `Arm`, with all that one can do; the right one hangs."""

from dataclasses import replace

import numpy as np
from numpy.random import Generator
from scipy.spatial.transform import Rotation

from simulator import body
from simulator.arm import Arm, heading
from simulator.body import ANKLE, HIP, STANDING, Outfit, Trunk
from simulator.limbs import Link
from simulator.plan import Plan
from simulator.things import UP, Array

_PELVIS, _ANKLES = slice(0, 3), {1: slice(3, 6), -1: slice(6, 9)}
_POSTURE = {"yaw": 9, "lean": 10, "reach": 11}
"""`reach` is 0 while the left hand hangs, and 1 while it follows the arm's plan."""
_STRIDE = 0.5


class Person(Arm):
    """A script's handle on a person, who starts by standing on `spot` and facing along `yaw`."""

    def __init__(self, random: Generator, spot: Array, yaw: float) -> None:
        self._outfit, build = Outfit.draw(random)
        super().__init__(random, build, -heading(yaw), spot)
        self._floor = float(spot[2])
        ankles = [self._ankle(spot, yaw, side) for side in _ANKLES]
        self._body = Plan(np.array([*(spot + STANDING * UP), *np.concatenate(ankles), yaw, 0, 0]))

    def at(self, point: Array) -> Array:
        """Return where a point of the trunk's frame now is."""
        return self._trunk(self._body.state).at(point)

    def pose(self, seconds: float, pelvis: Array | None = None, blend: float = 0, **posture: float) -> None:
        """Move the pelvis, and set any of `yaw`, `lean` and `reach`. `blend` is as in `move`."""
        goal = self._body.state.copy()
        if pelvis is not None:
            goal[_PELVIS] = pelvis
        for name, value in posture.items():
            goal[_POSTURE[name]] = value
        self._body.add(self.time, seconds, goal)
        self.time += seconds * (1 - blend)

    def step(self, side: int, ankle: Array, seconds: float, lift: float = 0.06) -> None:
        """Swing a foot to a place. Time stays as it is, for the pelvis to move meanwhile."""
        for delay, share, change in (
            (0, 1, ankle - self._body.state[_ANKLES[side]]),
            (0, 0.5, lift * UP),
            (0.5, 0.5, -lift * UP),
        ):
            goal = self._body.state.copy()
            goal[_ANKLES[side]] += change
            self._body.add(self.time + delay * seconds, share * seconds, goal)

    def walk(self, to: Array, yaw: float) -> None:
        """Walk straight to a spot, and stand there facing along `yaw`."""
        start, end = (np.array([*point[:2], self._floor]) for point in (self._body.state, to))
        steps, seconds = max(round(float(np.linalg.norm(end - start)) / _STRIDE), 1), 0.5 * self._pace
        course = float(np.arctan2(end[1] - start[1], end[0] - start[0]))
        for n in range(steps + 1):
            side, spot = (-1) ** n, start + (end - start) * min((n + 1) / steps, 1)
            facing = self._nearest(course if n < steps - 1 else yaw)
            self.step(side, self._ankle(spot, facing, side), seconds)
            pelvis = start + (end - start) * min((n + 0.6) / steps, 1)
            height = STANDING - 0.025 * (n < steps)
            self.pose(1.5 * seconds, pelvis + height * UP, blend=1 / 3, yaw=facing)
        self.wait(seconds / 2)
        self.side, self.facing = -heading(yaw), self._nearest(yaw)

    def raise_hand(self, lean: float) -> None:
        """Lean forwards and bring the left hand up, ready for its first movement."""
        self.rest = self.at(np.array((0.24, 0.2, 0.1)))
        self._plan = Plan(np.array([*self.rest, self.facing, 0.5, 0, 0.05]))
        self.pose(0.6, reach=1, blend=1)
        self.pose(1.0, lean=lean, blend=0.6)

    def leave(self) -> None:
        """Straighten up, and let the empty hand hang."""
        self.move(self.rest, blend=0.8)
        self.pose(0.8, lean=0, blend=0.6)
        self.pose(0.6, reach=0)

    def links(self, times: Array) -> list[Link]:
        """Return the person's parts, posed at each time. The first is the left palm."""
        states = self._body.states(times)
        frame, yaw, reach = self._trunk(states), states[:, [_POSTURE["yaw"]]], states[:, [_POSTURE["reach"]]]
        ahead, links = np.hstack([np.cos(yaw), np.sin(yaw), 0 * yaw]), []
        for side, ankle in _ANKLES.items():
            # An arm swings with the opposite leg, and lies on the lap of someone who sits.
            swing = ((states[:, _ANKLES[-side]] - frame.pelvis) * ahead).sum(axis=1, keepdims=True)
            sunk = np.clip((STANDING + self._floor - frame.pelvis[:, 2:]) / 0.35 - 0.1, 0, 1)
            place = frame.at((0, 0.25 * side, 0)) + (0.06 + 0.45 * swing + 0.2 * sunk) * ahead
            place += (0.32 * sunk - 0.22) * UP
            hand = np.hstack([place, yaw, 1.4 - 0.5 * swing - sunk, 0 * yaw, 0 * yaw + 0.02])
            if side == 1:
                hand += reach * (self._plan.states(times) - hand)
                hand[:, 2:3] += 0.4 * reach * (1 - reach)  # Clear of a table's edge.
            turn = Rotation.from_euler("ZYX", hand[:, 3:6])
            limb = body.arm(frame, side, hand[:, :3], turn, hand[:, 6], self.build)
            links += limb if side == 1 else [replace(link, member="body", solid=False) for link in limb]
            links += body.leg(frame, side, states[:, ankle], ahead, self._outfit)
        return links + body.trunk(frame, self._outfit)

    def _nearest(self, yaw: float) -> float:
        """Return the angle that equals `yaw` and takes the least turning."""
        return float(np.unwrap([self._body.state[_POSTURE["yaw"]], yaw])[1])

    @staticmethod
    def _ankle(spot: Array, yaw: float, side: int) -> Array:
        return spot + side * HIP * heading(yaw + np.pi / 2) - 0.04 * heading(yaw) + ANKLE * UP

    @staticmethod
    def _trunk(states: Array) -> Trunk:
        angles = states[..., [_POSTURE["yaw"], _POSTURE["lean"]]]
        return Trunk(states[..., _PELVIS], Rotation.from_euler("ZY", angles))

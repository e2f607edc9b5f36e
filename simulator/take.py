"""A take: one seeded scene that has been played and did what its script intends."""

import zlib
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from affkg.errors import InputError
from affkg.renderer.motion import SHAPE, Motion
from simulator import physics, truth
from simulator.limbs import pose, rotation
from simulator.scenes import PLAYABLE
from simulator.stage import Fact, MisfireError, Stage, Variant
from simulator.things import Array, Part
from simulator.uses import SPECIAL, Use, uses

_DRAWS = 40
_SHORTEST = 4.0
_STILL = 2e-4
"""A body whose pose varies less than this is drawn as still."""


@dataclass(frozen=True)
class Take:
    """A played scene, from which frames and truth can be had at any rate."""

    scene: str
    seed: int
    stage: Stage
    trace: physics.Trace
    courses: dict[Fact, truth.Course]
    uses: list[Use]
    misfires: list[str]
    """Why each earlier draw for this seed was thrown away."""

    @property
    def labels(self) -> dict[str, int]:
        """The value of each entity in the label images. The room is 0."""
        members = (f"{link.member}{n + 1}" for n, links in enumerate(self.trace.arms) for link in links)
        names = ["surface", *(thing.name for thing in self.stage.things), *dict.fromkeys(members)]
        return {name: number for number, name in enumerate(names, start=1)}

    def samples(self, fps: float) -> NDArray[np.intp]:
        """Return the sample of the trace that each frame shows."""
        if not 1 <= fps <= physics.RATE:
            raise InputError(
                f"Cannot film at {fps:g} frames a second. Choose a rate from 1 to {physics.RATE}."
            )
        return np.asarray(np.arange(0, len(self.trace.things) - 0.5, physics.RATE / fps).round(), np.intp)

    def motion(self, fps: float) -> Motion:
        """Return what the renderer needs."""
        stage, at, labels = self.stage, self.samples(fps), self.labels
        rows: list[tuple[Part, int, Array]] = [
            (part, int(n == 0), np.tile((*part.offset, 0, 0, 0, 1), (len(at), 1)))
            for n, part in enumerate(stage.furniture)
        ]
        for thing, poses in zip(stage.things, self.trace.things[at].swapaxes(0, 1), strict=True):
            if np.ptp(poses, axis=0).max() < _STILL:
                poses = np.tile(poses[0], (len(at), 1))
            turn = rotation(poses)
            rows += [
                (p, labels[thing.name], pose(poses[:, :3] + turn.apply(p.offset), turn)) for p in thing.parts
            ]
        for n, links in enumerate(self.trace.arms):
            rows += [(link.part, labels[f"{link.member}{n + 1}"], link.poses[at]) for link in links]
        shapes = [
            (
                part.form,
                part.size,
                part.look.pattern,
                part.look.period,
                part.look.colors,
                label,
                part.look.has_depth,
            )
            for part, label, _ in rows
        ]
        return Motion(
            shapes=np.array(shapes, SHAPE),
            poses=np.stack([poses for _, _, poses in rows], axis=1).astype(np.float32),
            viewpoints=stage.view.poses(self.trace.times[at]).astype(np.float32),
            light=stage.light.astype(np.float32),
            focal=stage.view.focal,
            fps=fps,
            seed=self.seed,
        )


def shoot(scene: str, seed: int, variant: Variant | None = None) -> Take:
    """Play a scene. A draw that misfires, say by knocking something over, gives way to the seed's next."""
    if scene not in PLAYABLE:
        raise InputError(f"There is no scene '{scene}'. Choose from: {', '.join(PLAYABLE)}.")
    if seed < 0:
        raise InputError(f"The seed {seed} is negative. Choose a whole number from 0.")
    misfires: list[str] = []
    for draw in range(_DRAWS):
        random = np.random.default_rng([zlib.crc32(scene.encode()), seed, draw])
        stage = Stage(random, PLAYABLE[scene].variant(variant or Variant()), PLAYABLE[scene].framing)
        try:
            PLAYABLE[scene].script(stage)
            stage.clutter(int(random.integers(1, 4)))
            end = max((arm.time for arm in stage.arms), default=0) + random.uniform(0.3, 0.6)
            trace = physics.play(stage, stage.seconds or max(end, _SHORTEST))
            courses = truth.courses(stage, trace)
            truth.check_intent(stage, trace, courses)
            shown = uses(stage, trace, courses)
            _check_uses(shown, PLAYABLE[scene].shows)
        except MisfireError as error:
            misfires.append(str(error))
        else:
            return Take(scene, seed, stage, trace, courses, shown, misfires)
    raise InputError(f"{scene} misfired in {_DRAWS} draws of seed {seed} ({misfires[-1]}). Try another seed.")


def _check_uses(found: list[Use], intended: str | None) -> None:
    shown = {use.affordance for use in found if use.sure and use.affordance in SPECIAL}
    # Whether a kicked thing rolls depends on its shape.
    if intended is not None and shown - {"rollable"} != set(intended.split()):
        raise MisfireError(f"it showed {sorted(shown)}, not {intended.split()}")

"""Playing a stage in MuJoCo.

Things are free bodies. Arms follow their plans exactly, with true velocities, and collide with things.
A grasp is the fingers' contact, secured by a weld to the palm.
"""

from dataclasses import dataclass, replace
from typing import Any

import mujoco
import numpy as np
from numpy.typing import NDArray
from scipy.spatial.transform import Rotation

from affkg.renderer.motion import WALL, Form
from simulator.limbs import Link, rotation
from simulator.stage import Stage
from simulator.things import Array, Part

RATE = 120
"""Samples a second of poses and contacts."""
_SUBSTEPS = 4
_STEP = 1 / (RATE * _SUBSTEPS)
_STAVES = 16
_THINGS, _SURFACE, _FIRST_ARM = 1, 2, 4
"""Collision bits. An arm's contacts with the surface and other arms are only noted: nothing yields."""
_SKIN = 0.0005
"""Bodies whose skins meet are in contact, though no force acts yet."""
_UPWARD = 0.7
"""The least z of a contact's normal for the lower body to support the upper."""
_TO_MUJOCO, _FROM_MUJOCO = [0, 1, 2, 6, 3, 4, 5], [0, 1, 2, 4, 5, 6, 3]
_GEOMS = {Form.BOX: "BOX", Form.SPHERE: "SPHERE", Form.CAPSULE: "CAPSULE", Form.CYLINDER: "CYLINDER"}


@dataclass(frozen=True)
class Trace:
    """What happened, at `RATE`. Entities are numbered: the things, the furniture, all hands, all bodies."""

    things: Array
    """(samples, things, 7) poses."""
    arms: list[list[Link]]
    touching: NDArray[np.bool_]
    """(samples, entities, entities): the two are in contact."""
    bearing: NDArray[np.bool_]
    """(samples, entities, entities): the first meets the second from below."""

    @property
    def times(self) -> Array:
        return np.arange(len(self.things)) / RATE


def play(stage: Stage, seconds: float) -> Trace:
    """Simulate a stage for `seconds`."""
    samples, count = round(seconds * RATE), len(stage.things)
    times = np.arange(samples * _SUBSTEPS + 1, dtype=float) * _STEP
    arms = [arm.links(times) for arm in stage.arms]
    links = [link for arm in arms for link in arm if link.solid]
    places, speeds = _drive(links, len(times) - 1)
    model, welds = _model(stage, arms)
    data = mujoco.MjData(model)
    entity = np.array([count, *range(count), *(count + 1 + (link.member != "hand") for link in links)])[
        model.geom_bodyid
    ]
    poses = np.empty((samples, count, 7))
    touching, bearing = np.zeros((2, samples, count + 3, count + 3), bool)
    for step in range(len(times) - 1):
        data.qpos[7 * count :], data.qvel[6 * count :] = places[step], speeds[step]
        for weld, when in enumerate(welds):
            if step in when:
                _set_weld(model, data, weld, active=step == when[0])
        sample, substep = divmod(step, _SUBSTEPS)
        if not substep:
            poses[sample] = data.qpos[: 7 * count].reshape(-1, 7)[:, _FROM_MUJOCO]
        mujoco.mj_step(model, data)
        if not substep and data.ncon:
            pairs, lean = entity[data.contact.geom], data.contact.frame[:, 2]
            touching[sample][*pairs.T] = touching[sample][*pairs.T[::-1]] = True
            bearing[sample][*pairs[lean > _UPWARD].T] = bearing[sample][*pairs[lean < -_UPWARD].T[::-1]] = (
                True
            )
    sampled = [[replace(link, poses=link.poses[:-1:_SUBSTEPS]) for link in arm] for arm in arms]
    return Trace(poses, sampled, touching, bearing)


def _drive(links: list[Link], steps: int) -> tuple[Array, Array]:
    """Return the joint positions and velocities of the links at each step."""
    places, speeds = np.empty((steps, len(links), 7)), np.empty((steps, len(links), 6))
    for n, link in enumerate(links):
        turns = rotation(link.poses)
        places[:, n] = link.poses[:-1, _TO_MUJOCO]
        speeds[:, n, :3] = np.diff(link.poses[:, :3], axis=0) / _STEP
        speeds[:, n, 3:] = (turns[:-1].inv() * turns[1:]).as_rotvec() / _STEP
    return places.reshape(steps, -1), speeds.reshape(steps, -1)


def _model(stage: Stage, arms: list[list[Link]]) -> tuple[Any, list[tuple[int, float]]]:
    """Return the model, and the steps at which each of its welds closes and opens."""
    spec = mujoco.MjSpec()
    spec.option.timestep, spec.option.cone = _STEP, mujoco.mjtCone.mjCONE_ELLIPTIC
    spec.option.integrator = mujoco.mjtIntegrator.mjINT_IMPLICITFAST
    spec.default.geom.solref, spec.default.geom.gap = (0.006, 1), _SKIN
    spec.default.geom.friction = (0.45, 0.004, 0.0006)
    for n, part in enumerate(stage.furniture):
        _add_geoms(spec.worldbody, part, contype=_THINGS if n else _THINGS | _SURFACE, conaffinity=0)
    for thing, start in zip(stage.things, stage.starts, strict=True):
        # A hair below its resting height, so that the first sample already has its contacts.
        place = start[_TO_MUJOCO] - np.array((0, 0, 2e-5, 0, 0, 0, 0))
        body = spec.worldbody.add_body(name=thing.name, pos=place[:3], quat=place[3:])
        body.add_freejoint()
        for part in thing.parts:
            _add_geoms(body, part, density=900 if thing.hollow else 450, condim=6 if thing.rolls else 3)
    welds = []
    for number, (arm, links) in enumerate(zip(stage.arms, arms, strict=True)):
        arm_bit = _FIRST_ARM << number
        for n, link in enumerate(link for link in links if link.solid):
            body = spec.worldbody.add_body(name=f"arm {number} {n}", gravcomp=1)
            body.add_freejoint()
            # Only a hand's blows are noted: feet tread on the floor, and legs brush past each other.
            bits, meets = (
                (_THINGS | arm_bit, arm_bit - 1 - _THINGS) if link.member == "hand" else (_THINGS, 0)
            )
            _add_geoms(body, link.part, contype=bits, conaffinity=meets, density=1e7)
        for grip in arm.grips:
            spec.add_equality(
                type=mujoco.mjtEq.mjEQ_WELD,
                objtype=mujoco.mjtObj.mjOBJ_BODY,
                name1=f"arm {number} 0",
                name2=grip.thing.name,
                active=False,
                solref=(0.005, 1),
                solimp=(0.99, 0.999, 0.001, 0.5, 2),
            )
            welds.append((round(grip.start / _STEP), float(np.round(grip.end / _STEP))))
    return spec.compile(), welds


def _add_geoms(body: Any, part: Part, **options: float) -> None:
    if part.form != Form.CUP:
        size = part.size if part.form == Form.BOX else (part.size[0], part.size[2], 0)
        kind = getattr(mujoco.mjtGeom, f"mjGEOM_{_GEOMS[part.form]}")
        body.add_geom(type=kind, size=size, pos=part.offset, **options)
        return
    # The engine collides convex shapes only, so a cup is a disc and a ring of staves.
    bottom, top, half = part.size
    _add_geoms(
        body, Part(Form.CYLINDER, (bottom, bottom, WALL / 2), part.look, (0, 0, WALL / 2 - half)), **options
    )
    length, lean = np.hypot(top - bottom, 2 * half) / 2, np.arctan2(top - bottom, 2 * half)
    for angle in np.arange(_STAVES) * 2 * np.pi / _STAVES:
        body.add_geom(
            type=mujoco.mjtGeom.mjGEOM_BOX,
            size=(WALL / 2, top * np.tan(np.pi / _STAVES), length - WALL / 2),
            pos=Rotation.from_euler("z", angle).apply(((bottom + top - WALL) / 2, 0, WALL / 2)),
            quat=Rotation.from_euler("ZY", (angle, lean)).as_quat(scalar_first=True),
            **options,
        )


def _set_weld(model: Any, data: Any, weld: int, active: bool) -> None:
    """Open a weld, or close it on the two bodies as they now lie."""
    mujoco.mj_kinematics(model, data)
    palm, thing = model.eq_obj1id[weld], model.eq_obj2id[weld]
    back = Rotation.from_quat(data.xquat[palm], scalar_first=True).inv()
    turn = back * Rotation.from_quat(data.xquat[thing], scalar_first=True)
    offset = back.apply(data.xpos[thing] - data.xpos[palm])
    model.eq_data[weld, :10] = (0, 0, 0, *offset, *turn.as_quat(scalar_first=True))
    model.eq_data[weld, 10:] = 1
    data.eq_active[weld] = active

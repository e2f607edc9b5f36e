"""Scripted boxes, hands and people, which test and time `ingest.motion` without perception or physics.

A *path* is (frames, 4): the world x, y and z of a middle in metres, and a tilt about y in degrees.
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from types import SimpleNamespace

import numpy as np
from scipy.spatial.transform import Rotation

from affkg.activity import Activity, Entity, Episode, Video
from affkg.ingest.frames import Camera, Frame
from affkg.ingest.geometry.view import View
from affkg.ingest.masks import EntityInfo, MaskedFrame
from affkg.ingest.metric import PathExtractor
from affkg.ingest.motion import MotionExtractor
from affkg.ingest.read_options import ReadOptions
from affkg.ingest.scene import Scene, Solid

FRAMES, FPS, SIDE = 60, 10, 240
CAMERA = Camera(SIDE, SIDE, 200, 200, SIDE / 2, SIDE / 2)
CUP, BOWL, BLOCK, STICK = (0.08, 0.08, 0.1), (0.22, 0.22, 0.08), (0.06, 0.05, 0.05), (0.02, 0.02, 0.22)
POSITION_NOISE_M, TILT_NOISE_DEGREES = 0.001, 2
_HAND_LABEL, _BODY_LABEL, _HEAD_LABEL = 90, 91, 92


@dataclass(frozen=True)
class PuppetScript:
    """What happens in each frame."""

    things: Mapping[str, tuple[Sequence[float], np.ndarray]]
    """By id, each box's size in metres and its path."""
    relations: Sequence[tuple[str, str, str, int, int]]
    """Support, containment and contact, as subject, relation, object, first frame and last frame."""
    hollow: Collection[str] = ()
    hand: np.ndarray | None = None
    """Its path. The arm goes off along y."""
    person: Sequence[np.ndarray] | None = None
    """The paths of the feet, the hips and the head."""
    hidden: Mapping[str, range] = field(default_factory=dict)
    """By id, the recorded frames that do not show a thing."""
    backdrop: np.ndarray | None = None
    """(n, 3) points of a table or a wall that shows."""
    wholes: Mapping[str, str] = field(default_factory=dict)
    """By a part's id, that of its whole."""


def keyed(*keys: Sequence[float]) -> np.ndarray:
    """Return the path through key frames `(frame, x, y, z[, degrees])`."""
    table = np.array([(*key, 0)[:5] for key in keys], float)
    return np.transpose([np.interp(np.arange(FRAMES), table[:, 0], column) for column in table.T[1:]])


def box(size: Sequence[float], count: int = 600) -> np.ndarray:
    """Return (count, 3) points on the faces of a box around the origin."""
    points = np.random.default_rng(0).uniform(-0.5, 0.5, (count, 3))
    points[np.arange(count), np.arange(count) % 3] = np.where(np.arange(count) % 2, 0.5, -0.5)
    return (points - points.mean(axis=0)) * size


def play(
    script: PuppetScript,
    name: str = "puppets",
    seed: int = 0,
    times: Mapping[int, float] | None = None,
    paths: bool = False,
) -> Activity:
    """Return the activity that `ingest.motion` makes of a script, with `paths` in metres if asked.

    `times` has the seconds of each of the script's frames that was recorded: by default all, evenly spaced.
    """
    length = len(next(iter(script.things.values()))[1])
    times = times or {frame: frame / FPS for frame in range(length)}
    times_ns = np.rint(np.array([*times.values()]) * 1e9).astype(np.int64)
    recording = SimpleNamespace(times_ns=times_ns, camera=CAMERA, robot_frame=None, options=ReadOptions())
    motions = MotionExtractor(recording)
    consumers = [motions, *[PathExtractor(recording, motions.history)] * paths]
    identities = {label: EntityInfo(thing, "object") for label, thing in enumerate(script.things, 1)}
    identities |= {_HAND_LABEL: EntityInfo("hand", "hand"), _BODY_LABEL: EntityInfo("body", "body")}
    identities[_HEAD_LABEL] = EntityInfo("head", "head", "body")
    for index, (frame, solids) in enumerate(_solids(script, length, seed, times)):
        view, labels = _render(script, frame, index, int(times_ns[index]))
        scene = Scene(view, MaskedFrame(view.frame, labels, identities), solids, {}, view.frame.depth)
        for consumer in consumers:
            consumer.add(scene)
    kinds = {"table": "surface"} | {identity.id: identity.kind for identity in identities.values()}
    track = [(index, 0, 0, 9, 9) for index in range(len(times))]
    entities = [
        Entity(
            id=id_,
            kind=kind,
            convexity="concave" if id_ in script.hollow else None,
            track=[row for row in track if row[0] not in script.hidden.get(id_, ())],
            part_of=script.wholes.get(id_),
        )
        for id_, kind in kinds.items()
    ]
    video = Video(name=name, frames=len(times), fps=FPS, width=SIDE, height=SIDE, times=[*times.values()])
    activity = Activity(video=video, entities=entities, episodes=[*_episodes(script, [*times])])
    for consumer in consumers:
        activity = consumer.finish(activity)
    return Activity.model_validate(dict(activity))


def _solids(
    script: PuppetScript, length: int, seed: int, recorded: Collection[int]
) -> Iterator[tuple[int, dict[int, Solid]]]:
    """Yield each recorded frame with its solids by label. One is measured anew only when it has moved."""
    random, solids = np.random.default_rng(seed), {}
    boxes = [(box(size), path) for size, path in script.things.values()]
    for frame in range(length):
        for label, (model, path) in enumerate(boxes, 1):
            if not frame or (path[frame] != path[frame - 1]).any():
                degrees = path[frame, 3] + random.normal(0, TILT_NOISE_DEGREES)
                rotation = Rotation.from_euler("y", degrees, degrees=True).as_matrix()
                points = model @ rotation.T + path[frame, :3] + random.normal(0, POSITION_NOISE_M, 3)
                solids[label] = Solid(points, 0, turn=rotation, model=model)
        if frame in recorded:
            yield frame, dict(solids)


def _episodes(script: PuppetScript, recorded: list[int]) -> Iterator[Episode]:
    for subject, relation, target, first, last in script.relations:
        start, stop = np.searchsorted(recorded, [first, last + 1]).tolist()
        if start < stop:
            yield Episode(
                calculus="RCC2" if relation == "C" else "DiSR",
                relation=relation,
                subject=subject,
                object=target,
                start_frame=start,
                end_frame=stop - 1,
            )


def _render(script: PuppetScript, frame: int, index: int, time_ns: int) -> tuple[View, np.ndarray]:
    """Return the view of a frame's hand and person, and its label image. Objects are not drawn."""
    pose = np.eye(4)
    pose[:3, :3] = Rotation.from_euler("x", -105 if script.person else -125, degrees=True).as_matrix()
    pose[:3, 3] = (0, -2.3, 1.4) if script.person else (0, -0.75, 0.65)
    labels, depth = np.zeros((SIDE, SIDE), np.uint16), np.zeros((SIDE, SIDE), np.float32)
    view = View(Frame(index, time_ns, np.zeros((SIDE, SIDE, 3), np.uint8), depth), CAMERA, pose)
    for label, points in _limbs(script, frame):
        inside, (rows, columns) = view.pixels(points)
        ahead = view.project(points)[:, 2]
        far_first = np.flatnonzero(inside)[np.argsort(-ahead[inside])]
        pixels = rows[far_first], columns[far_first]
        labels[pixels], depth[pixels] = label, ahead[far_first]
    return view, labels


_ARM, _HAND = box((0.05, 0.3, 0.05), 6000), box((0.06, 0.06, 0.06), 2000)
_HEAD, _BODY_SLICE = box((0.16, 0.18, 0.22), 1500), box((0.22, 0.22, 0.05), 6000)


def _limbs(script: PuppetScript, frame: int) -> Iterator[tuple[int, np.ndarray]]:
    if script.backdrop is not None:
        yield 0, script.backdrop
    if script.hand is not None:
        yield 0, _ARM + script.hand[frame, :3] + (0, 0.17, 0)
        yield _HAND_LABEL, _HAND + script.hand[frame, :3]
    if script.person:
        feet, hips, head = (path[frame, :3] for path in script.person)
        for low, high in ((feet, hips), (hips, head - (0, 0, 0.14))):
            yield _BODY_LABEL, _BODY_SLICE + np.linspace(low, high, len(_BODY_SLICE))
        yield _HEAD_LABEL, _HEAD + head

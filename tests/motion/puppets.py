"""Scripted solids, hands and people, seen with noise, whose support and contact the script states."""

from types import SimpleNamespace

import numpy as np
from scipy.spatial.transform import Rotation

from affkg.activity import Activity
from affkg.ingest.frames import Camera, Frame
from affkg.ingest.geometry.view import View
from affkg.ingest.motion import Motions
from affkg.ingest.perception.masks import Identity, MaskedFrame
from affkg.ingest.scene import Scene, Solid
from tests.kg.activities import document

FRAMES = 60
CAMERA = Camera(240, 240, 200, 200, 120, 120)
CUP, BOWL, BLOCK, STICK = (0.08, 0.08, 0.1), (0.22, 0.22, 0.08), (0.06, 0.05, 0.05), (0.02, 0.02, 0.22)


def keyed(*keys):
    """Return a row for each frame, from `(frame, x, y, z[, degrees])`. z is the height of the middle."""
    table = np.array([(*key, 0)[:5] for key in keys], float)
    return np.transpose([np.interp(np.arange(FRAMES), table[:, 0], column) for column in table.T[1:]])


def box(size, count=600):
    points = np.random.default_rng(0).uniform(-0.5, 0.5, (count, 3))
    points[np.arange(count), np.arange(count) % 3] = np.where(np.arange(count) % 2, 0.5, -0.5)
    return (points - points.mean(axis=0)) * size


def play(name, things, states, hollow=(), hand=None, person=None, seed=0):
    """Return the activity that `Motions` makes of a script.

    `things` has each one's size and rows. The hand's arm goes off along y. A person is rows for the
    middles of their feet, hips and head.
    """
    random, motions = np.random.default_rng(seed), Motions(SimpleNamespace(fps=10))
    pose = np.eye(4)
    pose[:3, :3] = Rotation.from_euler("x", -105 if person else -125, degrees=True).as_matrix()
    pose[:3, 3] = (0, -2.3, 1.4) if person else (0, -0.75, 0.65)
    who = {label: Identity(thing, "object") for label, thing in enumerate(things, 1)}
    who |= {90: Identity("hand", "hand"), 91: Identity("body", "body"), 92: Identity("head", "head", "body")}
    models, solids = {thing: box(size) for thing, (size, _) in things.items()}, {}
    frames = len(next(iter(things.values()))[1])
    for index in range(frames):
        for label, (thing, (_, rows)) in enumerate(things.items(), 1):
            if not index or (rows[index] != rows[index - 1]).any():
                turn = Rotation.from_euler(
                    "y", rows[index, 3] + random.normal(0, 2), degrees=True
                ).as_matrix()
                points = models[thing] @ turn.T + rows[index, :3] + random.normal(0, 0.001, 3)
                solids[label] = Solid(points, 0, turn=turn, model=models[thing])
        labels, depth = np.zeros((240, 240), np.uint16), np.zeros((240, 240), np.float32)
        view = View(Frame(index, index * 10**8, np.zeros((240, 240, 3), np.uint8), depth), CAMERA, pose)
        for label, points in _limbs(hand, person, index):
            inside, (rows, columns) = view.pixels(points)
            ahead = view.project(points)[:, 2]
            order = np.flatnonzero(inside)[np.argsort(-ahead[inside])]
            at = rows[order], columns[order]
            labels[at], depth[at] = label, ahead[order]
        motions.add(Scene(view, MaskedFrame(view.frame, labels, who), dict(solids), {}, depth))
    content = document(states, name, frames)
    kinds = {"table": "surface"} | {one.id: one.kind for one in who.values()}
    content["entities"] = [
        {
            "id": id_,
            "kind": kind,
            "convexity": "concave" if id_ in hollow else None,
            "track": [[frame, 0, 0, 9, 9] for frame in range(frames)],
        }
        for id_, kind in kinds.items()
    ]
    return Activity.model_validate(dict(motions.finish(Activity.model_validate(content))))


_ARM, _HAND, _HEAD = (
    box((0.05, 0.3, 0.05), 6000),
    box((0.06, 0.06, 0.06), 2000),
    box((0.16, 0.18, 0.22), 1500),
)
_SLICE = box((0.22, 0.22, 0.05), 6000)


def _limbs(hand, person, index):
    if hand is not None:
        yield 0, _ARM + hand[index, :3] + (0, 0.17, 0)
        yield 90, _HAND + hand[index, :3]
    if person:
        feet, hips, head = (rows[index, :3] for rows in person)
        for low, high in ((feet, hips), (hips, head - (0, 0, 0.14))):
            yield 91, _SLICE + np.linspace(low, high, len(_SLICE))
        yield 92, _HEAD + head

"""Score positions and grips against the simulator: python -m benchmarks.metres --seeds 100 101 --masks.

A video's level frame is tied to the simulator's by the camera's first pose alone. Nothing is fitted.
"""

import argparse
from collections import defaultdict

import numpy as np
from pydantic import BaseModel
from scipy.spatial.transform import Rotation

from affkg.activity import Activity, Entity
from affkg.activity.paths import positions_at, rotations_at
from affkg.cli.output import print_rows
from benchmarks import takes
from benchmarks.scoring import Truth, match
from simulator.clip import metric_truth
from simulator.script import run
from simulator.take import shoot

MOVING_M = 0.002
"""An object moves in a frame if it goes this far to the next."""
Errors = dict[str, list[float]]
"""By what was measured, with its unit: each error. What should have been found and was not is infinite."""


class TrueGrip(BaseModel):
    object: str
    start_s: float
    end_s: float
    point: tuple[float, float, float]
    approach: tuple[float, float, float]


class MetricTruth(BaseModel):
    """What `simulator.clip.metric_truth` gives."""

    camera: list[list[float]]
    poses: dict[str, list[list[float]]]
    hands: list[list[list[float]]]
    grips: list[TrueGrip]


class Scorer:
    """Compares one activity with its truth, in the simulator's frame."""

    def __init__(self, activity: Activity, truth: Truth, metric: MetricTruth) -> None:
        self._activity, self._truth, self._metric = activity, truth, metric
        self._names, video = match(activity, truth), activity.video
        self._turn = Rotation.from_quat(metric.camera[0][3:]) * rotations_at(video.camera_rotations, 0).inv()
        self._shift = metric.camera[0][:3] - self._turn.apply(positions_at(video.camera_path, 0))
        self.errors: Errors = defaultdict(list)
        self._score_camera()
        for entity in activity.entities:
            if entity.path and self._names[entity.id] in truth.objects and not entity.part_of:
                self._score_object(entity, self._names[entity.id])
            elif entity.path and entity.kind == "hand" and metric.hands:
                self._score_hand(entity)
        for grip in metric.grips:
            if grip.object in truth.objects:
                self._score_grip(grip)

    def _positions(self, path: list, frames: np.ndarray) -> np.ndarray:
        return self._turn.apply(positions_at(path, frames)) + self._shift

    def _add(self, what: str, differences: np.ndarray) -> None:
        self.errors[f"{what}, cm"] += (100 * np.linalg.norm(np.atleast_2d(differences), axis=1)).tolist()

    def _score_camera(self) -> None:
        true = np.array(self._metric.camera)[:, :3]
        if np.ptp(true, axis=0).any():
            self._add(
                "moving camera",
                self._positions(self._activity.video.camera_path, np.arange(len(true))) - true,
            )

    def _score_object(self, entity: Entity, name: str) -> None:
        frames = np.arange(entity.path[0][0], self._truth.frames)
        true = np.array(self._metric.poses[name])[frames]
        errors = self._positions(entity.path, frames) - true[:, :3]
        shows = np.isin(frames, [row[0] for row in self._truth.objects[name].track])
        moves = np.linalg.norm(np.diff(true[:, :3], axis=0, append=true[-1:, :3]), axis=1) > MOVING_M
        contained = [
            frame
            for fact in self._truth.facts
            if (fact.relation, fact.object) == ("contains", name)
            for first, last in fact.holds
            for frame in range(first, last + 1)
        ]
        self._add("object in view", errors[shows])
        self._add("object in view, moving", errors[shows & moves])
        self._add("object hidden in a container", errors[~shows & np.isin(frames, contained)])
        if not moves.any():
            self._add("drift of a still object", np.ptp(np.array(entity.path)[:, 1:], axis=0))
        if entity.rotations:
            turns = Rotation.from_quat(true[:, 3:])
            true_up = (turns * turns[0].inv()).apply((0, 0, 1))
            cosines = ((self._turn * rotations_at(entity.rotations, frames)).apply((0, 0, 1)) * true_up).sum(
                axis=1
            )
            self.errors["upright axis while moving, degrees"] += _degrees(cosines[shows & moves])

    def _score_hand(self, entity: Entity) -> None:
        frames = np.array([row[0] for row in entity.track])
        errors = self._positions(entity.path, frames) - np.array(self._metric.hands)[:, frames]
        self._add(
            "hand in view", errors[np.linalg.norm(errors, axis=2).argmin(axis=0), np.arange(len(frames))]
        )

    def _score_grip(self, true: TrueGrip) -> None:
        """Score the grip of the contact that overlaps a true one longest, on the object as it then lay."""
        first, last = round(true.start_s * self._truth.fps), round(true.end_s * self._truth.fps)
        overlaps = {
            episode.grip: min(last, episode.end_frame) - max(first, episode.start_frame)
            for episode in self._activity.episodes
            if episode.grip and self._names[episode.object] == true.object
        }
        grip = max((grip for grip in overlaps if overlaps[grip] >= 0), key=overlaps.get, default=None)
        poses = np.array(self._metric.poses[true.object])
        offset = Rotation.from_quat(poses[first, 3:]).inv().apply(true.point - poses[first, :3])
        self._add("grip, if the object's true centre were given", offset)
        if grip is None:
            self.errors["grip, cm"].append(np.inf)
            return
        point = poses[grip.frame, :3] + Rotation.from_quat(poses[grip.frame, 3:]).apply(offset)
        self._add("grip", self._turn.apply(grip.point) + self._shift - point)
        if grip.approach:
            self.errors["approach, degrees"] += _degrees([self._turn.apply(grip.approach) @ true.approach])


def _degrees(cosines: np.ndarray) -> list[float]:
    return np.degrees(np.arccos(np.clip(cosines, -1, 1))).tolist()


def summary(scorers: list[Scorer]) -> list[dict[str, object]]:
    """Return a row for each kind of error, over all the takes."""
    errors: Errors = defaultdict(list)
    for scorer in scorers:
        for what, values in scorer.errors.items():
            errors[what] += values
    return [
        {"error": what, "count": len(values), "missed": int(np.isinf(values).sum())}
        | {
            name: round(float(np.percentile(values, q, method="higher")), 1)
            for name, q in (("median", 50), ("p90", 90))
        }
        for what, values in sorted(errors.items())
        if values
    ]


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.metres", description=__doc__)
    takes.add_options(parser, "relations")
    scorers = [
        Scorer(
            seen.activity,
            seen.truth,
            MetricTruth(**metric_truth(shoot(seen.scene, seen.seed), seen.truth.fps)),
        )
        for seen in takes.watch_all(parser.parse_args())
    ]
    print_rows(summary(scorers))
    return 0


if __name__ == "__main__":
    run(main)

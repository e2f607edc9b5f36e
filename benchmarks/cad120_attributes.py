"""The attribute model on single frames of CAD-120 (Koppula et al.), leaving one subject out.

    python -m benchmarks.cad120_attributes ../shared/data/cad120/annotations.tar.gz

The input is a frame's boxes and skeleton: there are no pixels. Whatever is chosen is chosen by
cross-validation within the three training subjects.
"""

import argparse
import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from sklearn.ensemble import ExtraTreesClassifier
from sklearn.metrics import f1_score

from affkg import context
from affkg.cli.output import note, print_rows, say
from affkg.ingest.recordings.folders.cad120_annotations import CAMERA
from affkg.kg.predict.encoding import encode, fit_encoders
from affkg.kg.predict.evidence import bundle_joint_measures
from affkg.kg.predict.examples import AffordanceLabel, Attributes, Example
from affkg.kg.predict.options import METHODS, TrainOptions
from affkg.kg.predict.training import train
from benchmarks.tars import CAD120_VIDEOS, members
from simulator.script import run

_JOINTS = {"head": 0, "neck": 1, "torso": 2, "left_shoulder": 3, "left_elbow": 4}
_JOINTS |= {"right_shoulder": 5, "right_elbow": 6, "left_hand": 11, "right_hand": 12}
_INPUTS = {"pose": ("pose",), "pose and class": ("pose", "class"), "attributes": ()}
_EVERY = 4
"""Training takes every fourth of a segment's 20 frames, and testing takes all."""
_TEMPERS = (0, 0.25, 0.5, 0.75, 1)


@dataclass(frozen=True)
class Case:
    """An object, or a person, in one frame."""

    subject: str
    segment: str
    frame: int
    attributes: Attributes
    label: int
    layout: list[float]
    """The box and its offsets from the joints, which the attributes only summarise."""
    course: list[float]
    """How the layout changes over the segment. No single frame shows it."""


def read(archive: Path) -> dict[str, list[Case]]:
    """Return the cases of each task."""
    subjects = {path.stem: path.parts[-3] for path, _ in members(archive, CAD120_VIDEOS)}
    segments = next(json.load(file) for _, file in members(archive, "testing_data.json"))
    tasks: dict[str, list[Case]] = {"affordance": [], "activity": []}
    for number, segment in enumerate(segments):
        frames = [_frame(segment, n) for n, pose in enumerate(segment["human_pose"]) if np.any(pose)]
        for frame, (pose, objects) in enumerate(frames):
            place = (subjects[segment["video_id"]], str(number), frame)
            for n, (measures, layout) in objects.items():
                seen = [others[n][1] for _, others in frames if n in others]
                course = [*(seen[-1] - seen[0]), *(np.abs(seen[-1]) - np.abs(seen[0]))]
                case = Case(
                    *place, bundle_joint_measures(pose | measures), segment["label_O"][n], [*layout], course
                )
                tasks["affordance"].append(case)
            nearest = min((measures for measures, _ in objects.values()), key=_from_hands, default={})
            tasks["activity"].append(
                Case(*place, bundle_joint_measures(pose | nearest), segment["label_H"], [], [])
            )
    return tasks


def _from_hands(values: dict[str, Any]) -> float:
    return float(min(values["distance_to_left_hand"], values["distance_to_right_hand"]))


def _frame(segment: dict[str, Any], frame: int) -> tuple[dict[str, Any], dict[int, tuple[Any, Any]]]:
    """Return the pose, and each visible object's attributes and its signed offsets from the joints."""
    joints = {name: np.array(segment["human_pose"][frame][at]) / 1000 for name, at in _JOINTS.items()}
    scale = joints["torso"][2] / CAMERA.fx  # boxes have no depth, so reach is measured in the image
    pixels = {
        name: (scale * (CAMERA.cx + CAMERA.fx * x / z), scale * (CAMERA.cy - CAMERA.fy * y / z))
        for name, (x, y, z) in joints.items()
    }
    stored = (track[frame] for track in segment["gt_bboxes"][1:])  # rows come before columns in the file
    boxes = {n: (x0, y0, x1, y1) for n, (y0, x0, y1, x1) in enumerate(stored) if x0 < x1 and y0 < y1}
    objects = {}
    for n, box in boxes.items():
        centre = scale * np.array(context.centre(box))
        objects[n] = (
            context.box_measures(box, CAMERA.height)
            | context.reach(centre.tolist(), pixels)
            | context.surroundings(box, [other for m, other in boxes.items() if m != n])
            | {"class": str(np.argmax(segment["object_one_hot_vectors"][n]))},
            np.concatenate([scale * np.array(box), *(centre - pixel for pixel in pixels.values())]),
        )
    return context.pose({name: point.tolist() for name, point in joints.items()}), objects


def _f1(truth: Any, found: Any) -> float:
    return float(f1_score(truth, found, labels=np.unique(truth), average="macro", zero_division=0))


def guesses(cases: list[Case], method: str, inputs: str) -> Iterator[tuple[int, int]]:
    """Yield each case's label, and the guess of a model that never saw its subject."""
    only = _INPUTS[inputs] or tuple({name for case in cases for name in case.attributes} - {"class"})
    for subject in sorted({case.subject for case in cases}):
        known = [case for case in cases if case.subject != subject and case.frame % _EVERY == _EVERY // 2]
        truth = np.array([case.label for case in known])
        examples = [
            Example(
                case.attributes,
                {
                    str(label): AffordanceLabel.YES if label == case.label else AffordanceLabel.NO
                    for label in set(truth)
                },
                case.segment,
            )
            for case in known
        ]
        trained = train(examples, TrainOptions(method, folds=3, only=only))
        labels = np.array(trained.model.affordances, int)
        shares = (truth[:, None] == labels).mean(axis=0)
        # Macro F1 wants rare labels to be guessed more often than their probability says.
        temper = max(
            _TEMPERS, key=lambda power: _f1(truth, labels[(trained.held_out / shares**power).argmax(1)])
        )
        held = [case for case in cases if case.subject == subject]
        chances = trained.model.probabilities([case.attributes for case in held])
        yield from zip(
            (case.label for case in held), labels[(chances / shares**temper).argmax(1)], strict=True
        )


def ceiling(cases: list[Case]) -> Iterator[dict[str, object]]:
    """Score a forest of 200 trees on more and more, to tell the model's limits from the data's."""
    objects = [case.attributes for case in cases]
    table = encode(fit_encoders(objects), objects)
    del table["class"]
    steps = {
        "pose": table.pop("pose"),
        "+ attributes": np.hstack(list(table.values())),
        "+ the frame's raw layout": np.array([case.layout for case in cases]),
        "+ motion over the segment": np.array([case.course for case in cases]),
    }
    truth, subjects = np.array([case.label for case in cases]), np.array([case.subject for case in cases])
    taught = np.array([case.frame % _EVERY == _EVERY // 2 for case in cases])
    columns, found = np.zeros((len(cases), 0)), np.zeros_like(truth)
    for name, more in steps.items():
        columns = np.hstack([columns, np.nan_to_num(more)])
        for held in (subjects == subject for subject in np.unique(subjects)):
            forest = ExtraTreesClassifier(200, min_samples_leaf=3, class_weight="balanced", random_state=0)
            found[held] = forest.fit(columns[taught & ~held], truth[taught & ~held]).predict(columns[held])
        by_label = " ".join(f"{f1:.2f}" for f1 in f1_score(truth, found, average=None))
        yield {
            "forest on": name,
            "accuracy": (truth == found).mean(),
            "F1": _f1(truth, found),
            "by label": by_label,
        }


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.cad120_attributes", description=__doc__)
    parser.add_argument("archive", type=Path, help="a tar file that holds cad120-lighten and cad120-evar")
    parser.add_argument("--methods", nargs="+", choices=METHODS, default=METHODS)
    parser.add_argument("--tasks", nargs="+", choices=("affordance", "activity"))
    parser.add_argument("--ceiling", action="store_true", help="score a forest instead, also with motion")
    args = parser.parse_args()
    tasks = read(args.archive)
    if args.ceiling:
        print_rows(list(ceiling(tasks["affordance"])))
        return
    for task, cases in tasks.items():
        if task not in (args.tasks or [task]):
            continue
        rows = []
        for method in args.methods:
            row: dict[str, object] = {"method": method}
            for inputs in _INPUTS:
                truth, found = np.array(list(guesses(cases, method, inputs))).T
                row |= {
                    f"{inputs}: accuracy": float((truth == found).mean()),
                    f"{inputs}: F1": _f1(truth, found),
                }
            rows.append(row)
            note(f"{task}, {method}: F1 by label {f1_score(truth, found, average=None).round(2).tolist()}")
        commonest = np.bincount(truth).argmax()
        say(
            f"{task}: {len(cases)} cases. Always guessing the commonest label has accuracy "
            f"{(truth == commonest).mean():.3f} and macro F1 {_f1(truth, 0 * truth + commonest):.3f}."
        )
        print_rows(rows)


if __name__ == "__main__":
    run(main)

"""Score masks on single frames of the Object Segmentation Database: python -m benchmarks.tabletops DIR."""

import argparse
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean

import cv2
import numpy as np
from scipy.optimize import linear_sum_assignment

from affkg.activity import Activity
from affkg.cli.output import say
from affkg.ingest.metadata import video_of
from affkg.ingest.networks import Networks
from affkg.ingest.perception.default import perceive
from affkg.ingest.recordings import ReadOptions, open_recording
from affkg.ingest.relations.extractor import RelationExtractor
from affkg.ingest.sampling import detail_camera
from simulator.script import run


@dataclass(frozen=True)
class Result:
    """One frame's scores."""

    overlap_f: float
    """Of all objects' pixels, after the best one-to-one matching."""
    objects_f: list[float]
    """Of each true object; 0 for one with no match."""
    stacked: int
    """Episodes in which one object supports another."""


def judge(folder: Path, names: list[str] | None = None) -> dict[str, Result]:
    """Score the frames with these names, or all."""
    recording, networks = open_recording(folder, ReadOptions(fps=1)), Networks()
    camera, size = detail_camera(recording.camera), (recording.camera.width, recording.camera.height)
    results = {}
    for index, file in enumerate(
        sorted((folder / "label").iterdir(), key=lambda file: (len(file.name), file))
    ):
        if names and file.stem not in names:
            continue
        (scene,) = perceive(recording, recording.frames([index], camera), networks)
        labels = cv2.resize(scene.masked.labels, size, interpolation=cv2.INTER_NEAREST_EXACT)
        truth = np.asarray(cv2.imread(str(file), cv2.IMREAD_UNCHANGED)) // 10
        found, true = [labels == label for label in scene.solids], [truth == k for k in np.unique(truth) if k]
        shared = np.array([[np.sum(one & other) for other in found] for one in true]).reshape(len(true), -1)
        areas = [np.array([mask.sum() for mask in masks]) for masks in (true, found)]
        each = 2 * shared / np.add.outer(*areas)
        matched = linear_sum_assignment(each, maximize=True)
        extractor = RelationExtractor(recording)
        extractor.add(scene)
        episodes = extractor.finish(Activity(video=video_of(recording), entities=[], episodes=[])).episodes
        results[file.stem] = Result(
            2 * shared[matched].sum() / (areas[0].sum() + areas[1].sum()),
            [*each[matched], *[0] * (len(true) - len(matched[0]))],
            sum(episode.relation == "Sup" and episode.subject.startswith("object") for episode in episodes),
        )
    return results


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.tabletops", description=__doc__)
    parser.add_argument(
        "folder", type=Path, metavar="DIR", help="with rgb/, depth/, label/ and intrinsic.json"
    )
    results = judge(parser.parse_args().folder)
    for name, result in results.items():
        say(f"{name:10}{result.overlap_f:.3f}  {len(result.objects_f)} objects, {result.stacked} on another")
    found = [f >= 0.75 for result in results.values() for f in result.objects_f]
    say(f"Overlap F-measure {fmean(result.overlap_f for result in results.values()):.3f}")
    say(f"Objects found at F >= 0.75: {sum(found)} of {len(found)} ({fmean(found):.3f})")
    return 0


if __name__ == "__main__":
    run(main)

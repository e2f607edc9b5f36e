"""A long recording, in which objects come and go."""

import tracemalloc
from types import SimpleNamespace

import numpy as np

from affkg.activity import Activity, Video
from affkg.ingest.frames import Camera, Frame
from affkg.ingest.geometry.planes import Plane
from affkg.ingest.geometry.surfaces import Footprint, Surface
from affkg.ingest.geometry.view import View
from affkg.ingest.masks import EntityInfo, MaskedFrame
from affkg.ingest.motion import MotionExtractor
from affkg.ingest.relations.extractor import RelationExtractor
from affkg.ingest.scene import Scene, Solid
from simulator.puppets import BLOCK, box

FPS, STAY, TABLE = 2, 8, 999


def conveyor(count):
    """Return the activity of blocks that cross a table in turn, and the most memory that deciding it took."""
    camera, pose = Camera(8, 8, 300, 300, 4, 4), np.diag([1.0, -1, -1, 1])
    pose[2, 3] = 1
    recording = SimpleNamespace(
        fps=FPS, times_ns=np.arange(count * STAY) * 10**9 // FPS, camera=camera, recorded_box=lambda box: box
    )
    witnesses, block = (RelationExtractor(recording), MotionExtractor(recording)), box(BLOCK, 60)
    table = Surface(Plane(np.array([0.0, 0, 1]), 0.0), Footprint(box((2, 2, 0))))
    for index in range(count * STAY):
        label, labels = index // STAY + 1, np.full((8, 8), TABLE, np.uint16)
        labels[:4] = label
        frame = Frame(index, index * 10**9 // FPS, np.zeros((8, 8, 3), np.uint8), np.ones((8, 8), np.float32))
        who = {label: EntityInfo(f"block-{label}", "object"), TABLE: EntityInfo("table", "surface")}
        points = block + np.array([0.03 * (index % STAY), 0, BLOCK[2] / 2])
        solids = {label: Solid(points, 0, turn=np.eye(3), model=block)}
        scene = Scene(
            View(frame, camera, pose), MaskedFrame(frame, labels, who), solids, {TABLE: table}, frame.depth
        )
        for witness in witnesses:
            witness.add(scene)
    video = Video(name="conveyor", frames=count * STAY, fps=FPS, width=8, height=8)
    activity = Activity(video=video, entities=[], episodes=[])
    tracemalloc.start()
    try:
        for witness in witnesses:
            activity = witness.finish(activity)
        return activity, tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()


def test_objects_that_come_and_go_take_memory_for_their_own_time():
    conveyor(2)  # Loading the compiled loops takes memory too.
    (_, short), (activity, long) = conveyor(8), conveyor(80)
    assert long < 15 * short
    supported = [
        (one.object, one.start_frame, one.end_frame) for one in activity.episodes if one.relation == "Sup"
    ]
    assert supported == [(f"block-{n + 1}", n * STAY, (n + 1) * STAY - 1) for n in range(80)]
    assert len({one.subject for one in activity.episodes if one.relation == "moving"}) == 80

"""What is kept of the scenes for motion and for paths: objects' poses, people's points and the surfaces."""

from array import array
from collections import defaultdict

import numpy as np

from affkg.activity import Activity
from affkg.ingest.geometry.arrays import Floats, subsample
from affkg.ingest.geometry.surfaces import Surface
from affkg.ingest.motion.people import GRID, OBJECT_POINTS, PeopleHistory, world_points
from affkg.ingest.motion.relation_lookup import RelationLookup
from affkg.ingest.motion.timing import TimeAxis
from affkg.ingest.motion.trajectories import ObjectPose, Trajectory
from affkg.ingest.scene import Scene, Solid

VIEW_CHANGE = 0.1
"""What shows of an object is kept anew once its pixels have grown or shrunk by this share."""


class MotionHistory:
    """Keeps each object's pose whenever it has moved. Entities are given by id."""

    def __init__(self) -> None:
        self.indices = array("q")
        """Each sample's frame."""
        self.people = PeopleHistory()
        self.surfaces: dict[str, Surface] = {}
        self.views: dict[str, dict[int, Floats]] = defaultdict(dict)
        """By sample, the (n, 3) points that show of each object. Unlike a pose, they keep no hidden parts."""
        self._pixels: dict[int, int] = {}
        self._solids: dict[int, Solid] = {}
        self._changes: dict[str, dict[int, ObjectPose | None]] = defaultdict(dict)
        self._ids: dict[int, str] = {}

    def add(self, scene: Scene) -> None:
        """Take the next analysed frame."""
        sample, identities = len(self.indices), scene.masked.identities
        self.indices.append(scene.view.frame.index)
        for label in self._solids.keys() - scene.solids.keys():
            self._changes[self._ids[label]][sample] = None
        moved_centres = []
        for label, solid in scene.solids.items():
            if solid is not self._solids.get(label):
                name = self._ids[label] = self._ids.get(label) or identities[label].id
                self._changes[name][sample] = pose = ObjectPose(solid, scene.view)
                moved_centres.append(pose.centre)
        self._add_views(sample, scene)
        self._solids = dict(scene.solids)
        self.surfaces |= {identities[label].id: surface for label, surface in scene.surfaces.items()}
        self.people.add(sample, scene, moved_centres)

    def _add_views(self, sample: int, scene: Scene) -> None:
        labels = scene.masked.labels[GRID] * (scene.depth[GRID] > 0)
        counts = np.bincount(labels.ravel(), minlength=max(scene.solids, default=0) + 1)
        for label, solid in scene.solids.items():
            count, kept = int(counts[label]), self._pixels.get(label, 0)
            if count and (solid is not self._solids.get(label) or abs(count - kept) > VIEW_CHANGE * kept):
                self._pixels[label] = count
                points = subsample(world_points(scene, labels == label), OBJECT_POINTS)
                self.views[self._ids[label]][sample] = points.astype(np.float16)

    def finish(self, activity: Activity) -> Activity:
        """Return the activity as it is: other consumers read this one."""
        return activity

    def trajectories(self, relations: RelationLookup, time: TimeAxis) -> dict[str, Trajectory]:
        """Return the trajectory of each object that is among the entities of `relations`."""
        return {
            name: Trajectory(name, changes, relations.sightings(name), time)
            for name, changes in self._changes.items()
            if name in relations.entities
        }

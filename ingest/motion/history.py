"""What is kept of the scenes for motion and for paths: objects' poses, people's points and the surfaces."""

from array import array
from collections import defaultdict

from affkg.activity import Activity
from affkg.ingest.geometry.surfaces import Surface
from affkg.ingest.motion.people import PeopleHistory
from affkg.ingest.motion.relation_lookup import RelationLookup
from affkg.ingest.motion.timing import TimeAxis
from affkg.ingest.motion.trajectories import ObjectPose, Trajectory
from affkg.ingest.scene import Scene, Solid


class MotionHistory:
    """Keeps each object's pose whenever it has moved. Entities are given by id."""

    def __init__(self) -> None:
        self.indices = array("q")
        """Each sample's frame."""
        self.people = PeopleHistory()
        self.surfaces: dict[str, Surface] = {}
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
        self._solids = dict(scene.solids)
        self.surfaces |= {identities[label].id: surface for label, surface in scene.surfaces.items()}
        self.people.add(sample, scene, moved_centres)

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

"""The default perception: depth and motion propose, and the networks see a few frames."""

from collections.abc import Iterable, Iterator

from affkg.ingest.frames import Camera, Frame
from affkg.ingest.geometry.arrays import moved
from affkg.ingest.geometry.regions import grown
from affkg.ingest.geometry.room import Room
from affkg.ingest.perception.actors import entrance, find_actors
from affkg.ingest.perception.cast import Cast
from affkg.ingest.perception.discovery import Discovery, spaced
from affkg.ingest.perception.foreground import Witness, shot_of
from affkg.ingest.perception.lookout import Lookout
from affkg.ingest.perception.masks import Identity, MaskedFrame
from affkg.ingest.perception.people import find_people
from affkg.ingest.perception.things import Placement, Things
from affkg.ingest.scene import Scene, Solid

WITNESSES = 10
PEOPLE_S = 3.5
"""People are looked for this often."""
FIRST_SURFACE = 50000


def perceive(frames: Iterable[Frame], camera: Camera, lookout: Lookout) -> Iterator[Scene]:
    """Yield a scene for each frame, a window of frames at a time."""
    room, things, cast = Room(camera), Things(), Cast()
    discovery = Discovery(lookout, things, room.surfaces)
    earlier: list[Witness] = []
    solids: dict[int, tuple[Placement, Solid]] = {}
    for views in room.windows(frames):
        duration = views[-1].seconds - views[0].seconds
        watched = spaced(views, 2 + int(duration / PEOPLE_S))
        called = {*watched, *spaced(views, WITNESSES)}
        witnesses = [Witness(view) for view in views if view in called]
        people = {view: find_people(lookout, shot_of(view, witnesses, room.surfaces)) for view in watched}
        for witness in witnesses:
            witness.people = grown(people.get(witness.view, witness.people), -1)
        shots = [shot_of(view, earlier + witnesses, room.surfaces) for view in views]
        earlier = spaced(earlier + witnesses, 4)
        rim = entrance(spaced(views, WITNESSES))
        things.advance(shots)
        discovery.search(shots, {shot: people[shot.view] for shot in shots if shot.view in people}, rim)
        for shot in shots:
            view, labels = shot.view, shot.owner.copy()
            surfaces = dict(enumerate(room.surfaces, FIRST_SURFACE))
            cloud = view.cloud()
            for label, surface in surfaces.items():
                labels[surface.shown(view, cloud) & (labels == 0)] = label
            actors, depth = find_actors(shot, rim, things.carried(shot))
            cast.paint(labels, view, actors, depth)
            identities = {
                **{thing.label: Identity(f"object-{thing.label}", "object") for thing in things.all},
                **{label: Identity(f"surface-{label - FIRST_SURFACE + 1}", "surface") for label in surfaces},
                **cast.identities,
            }
            placed = {}
            for thing in things.all:
                if now := thing.placements.get(shot):
                    before = solids.get(thing.label)
                    if not before or before[0].fit.pose is not now.fit.pose:
                        t = now.template
                        solids[thing.label] = (
                            now,
                            Solid(moved(now.fit.pose, t.body), t.hollowness, bool(t.measured.mean() > 0.3)),
                        )
                    placed[thing.label] = solids[thing.label][1]
            yield Scene(view, MaskedFrame(view.frame, labels, identities), placed, surfaces, depth)

"""The default perception: depth and motion propose, and the networks see a few frames."""

from collections.abc import Iterable, Iterator
from functools import partial

from affkg.ingest.frames import Camera, Frame
from affkg.ingest.geometry.room import Room
from affkg.ingest.perception.actors import find_actors
from affkg.ingest.perception.cast import Cast
from affkg.ingest.perception.company import Company
from affkg.ingest.perception.discovery import Discovery
from affkg.ingest.perception.foreground import Backdrop
from affkg.ingest.perception.hindsight import strays
from affkg.ingest.perception.lookout import Lookout
from affkg.ingest.perception.masks import Identity, MaskedFrame
from affkg.ingest.perception.people import find_people
from affkg.ingest.perception.things import Things
from affkg.ingest.scene import Scene, paint_surfaces


def perceive(frames: Iterable[Frame], camera: Camera, lookout: Lookout) -> Iterator[Scene]:
    """Yield a scene for each frame, a window of frames at a time."""
    room, things, cast = Room(camera), Things(), Cast()
    backdrop, discovery = Backdrop(room.surfaces), Discovery(lookout, things, room.surfaces)
    for views in room.windows(frames):
        shots, people = backdrop.shots(views, partial(find_people, lookout))
        company = Company(shots, people)
        things.advance(shots)
        discovery.search(shots, company)
        for thing in things.all:
            things.misplace(thing, strays(thing, shots))
        objects = {thing.label: Identity(f"object-{thing.label}", "object") for thing in things.all}
        for shot in shots:
            view, labels = shot.view, shot.owner.copy()
            surfaces, names = paint_surfaces(labels, view, room.surfaces)
            actors, depth = find_actors(shot, company.rim, things.carried(shot), company.complexion)
            cast.paint(labels, view, actors, depth)
            masked = MaskedFrame(view.frame, labels, objects | names | cast.identities)
            yield Scene(view, masked, things.solids(shot), surfaces, depth, things.faint(shot))
        things.release()
        shots.clear()

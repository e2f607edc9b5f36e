"""The default perception: depth and motion propose, and the networks see a few frames."""

from collections.abc import Iterable, Iterator
from functools import partial

import numpy as np

from affkg.ingest.frames import Camera, Frame
from affkg.ingest.geometry.regions import grown
from affkg.ingest.geometry.room import Room
from affkg.ingest.perception.actors import entrance, find_actors
from affkg.ingest.perception.cast import Cast
from affkg.ingest.perception.colours import Complexion
from affkg.ingest.perception.discovery import Discovery
from affkg.ingest.perception.foreground import Backdrop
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
        rim = entrance(views)
        things.advance(shots)
        complexion = Complexion(np.vstack([shot.view.tone[grown(mask, -1)] for shot, mask in people.items()]))
        discovery.search(shots, people, rim, complexion)
        objects = {thing.label: Identity(f"object-{thing.label}", "object") for thing in things.all}
        for shot in shots:
            view, labels = shot.view, shot.owner.copy()
            surfaces, names = paint_surfaces(labels, view, room.surfaces)
            actors, depth = find_actors(shot, rim, things.carried(shot), complexion)
            cast.paint(labels, view, actors, depth)
            masked = MaskedFrame(view.frame, labels, objects | names | cast.identities)
            yield Scene(view, masked, things.solids(shot), surfaces, depth)
        things.release()
        shots.clear()

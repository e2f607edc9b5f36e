"""The objects of a recording, each with one identity however often it is found anew."""

from collections.abc import Container, Iterable
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from affkg.ingest.geometry.arrays import Array, Floats, Mask, distances, moved, thinned
from affkg.ingest.geometry.regions import grown
from affkg.ingest.perception.colours import likeness
from affkg.ingest.perception.following import SEEN, Fit, Follower
from affkg.ingest.perception.foreground import Shot
from affkg.ingest.perception.template import Template, claim
from affkg.ingest.scene import Solid


@dataclass(frozen=True)
class Placement:
    """Where an object is in one shot."""

    template: Template
    fit: Fit
    pixels: tuple[tuple[slice, slice], Array] | None
    """A crop, and how surely each of its pixels is the object's. None if it is hidden."""

    @property
    def area(self) -> int:
        return int(np.count_nonzero(self.pixels[1])) if self.pixels else 0


@dataclass(eq=False)
class Thing:
    label: int
    follower: Follower
    """As it stands after the last shot so far."""
    placements: dict[Shot, Placement] = field(default_factory=dict)
    solid: tuple[Floats, Solid] | None = None
    """The last one handed out, with its pose."""


class Things:
    """Follows objects through a window of shots, and keeps each shot's `owner` true to them."""

    def __init__(self) -> None:
        self._by_label: dict[int, Thing] = {}
        self._shots: list[Shot] = []

    @property
    def all(self) -> list[Thing]:
        return list(self._by_label.values())

    def carried(self, shot: Shot) -> set[int]:
        """Return the labels of the objects that are not at rest."""
        return {thing.label for thing, now in self._placed(shot) if now.fit.is_moving}

    def carried_pixels(self, shot: Shot) -> Mask:
        return np.isin(shot.owner, list(self.carried(shot)))

    def faint(self, shot: Shot) -> frozenset[int]:
        """Return the labels of the objects whose place is a guess."""
        return frozenset(thing.label for thing, now in self._placed(shot) if now.fit.is_faint)

    def solids(self, shot: Shot) -> dict[int, Solid]:
        """Return the objects whose place is known in a shot. Ask for the shots in order."""
        solids = {}
        for thing, now in self._placed(shot):
            if thing.solid is None or thing.solid[0] is not now.fit.pose:
                thing.solid = now.fit.pose, now.template.solid(now.fit.pose)
            solids[thing.label] = thing.solid[1]
        return solids

    def discard(self, thing: Thing) -> None:
        """Forget something found in this window that has turned out to be no object."""
        del self._by_label[thing.label]
        for shot in thing.placements:
            self._repaint(shot)

    def misplace(self, thing: Thing, shots: list[Shot]) -> None:
        """Take back where a thing was thought to be in some shots."""
        for shot in shots:
            del thing.placements[shot]
            self._repaint(shot)

    def merge(self, thing: Thing, twin: Thing) -> None:
        """Give a thing the placements in which more shows of its twin, which was found in this window."""
        for shot, placement in twin.placements.items():
            if shot not in thing.placements or placement.area > thing.placements[shot].area:
                thing.placements[shot] = placement
                thing.follower = twin.follower if shot is self._shots[-1] else thing.follower
        self.discard(twin)

    def release(self) -> None:
        """Let go of the window's shots."""
        self._shots = []
        for thing in self.all:
            thing.placements = {}

    def advance(self, shots: list[Shot]) -> None:
        """Follow the known objects into the next window."""
        self._shots = shots
        for shot in shots:
            # Those that rest take their pixels first, so that none that is searched for lands on them.
            for thing in sorted(self.all, key=lambda thing: not thing.follower.rests):
                self._place(
                    thing, shot, thing.follower.template, thing.follower.step(shot, _taken(shot, thing))
                )

    def add(self, shot: Shot, found: list[tuple[Mask, Template]]) -> dict[Thing, Mask]:
        """Take in the objects found in one shot, and follow each both ways. Return the new ones."""
        new = {}
        place = self._shots.index(shot)
        started: dict[Thing, Template] = {}
        for mask, template in found:
            thing = self._recognise(shot, mask, template, started)
            if thing is None and self._is_scrap(shot, mask, template, started):
                continue
            if thing is None:
                label = next(label for label in count(1) if label not in self._by_label)
                thing = self._by_label[label] = Thing(
                    label, Follower(template, template.home, shot.view.seconds)
                )
                new[thing] = mask
            self._place(thing, shot, template, Fit(template.home, 1.0, 0.0))
            started[thing] = template
        for shots in (self._shots[:place][::-1], self._shots[place + 1 :]):
            followers = {thing: Follower(t, t.home, shot.view.seconds) for thing, t in started.items()}
            self._follow(followers, shots)
        for thing, follower in followers.items():
            last = thing.placements.get(self._shots[-1])
            if last is None or last.template is follower.template:
                thing.follower = follower
        return new

    def _placed(self, shot: Shot) -> list[tuple[Thing, Placement]]:
        return [(thing, thing.placements[shot]) for thing in self.all if shot in thing.placements]

    def _follow(self, followers: dict[Thing, Follower], shots: Iterable[Shot]) -> None:
        """Step the followers through the shots. One that an earlier template does better than is dropped."""
        outdone = dict.fromkeys(followers, 0)
        for shot in shots:
            for thing, follower in sorted(followers.items(), key=lambda pair: not pair[1].rests):
                fit, earlier = follower.step(shot, _taken(shot, thing)), thing.placements.get(shot)
                evidence = fit.score * follower.template.area if fit else -np.inf
                if earlier is None or evidence > earlier.fit.score * earlier.template.area:
                    self._place(thing, shot, follower.template, fit)
                    outdone[thing] = 0
                elif earlier.fit.score > 0.5:
                    outdone[thing] += 1
                    if outdone[thing] > 3:
                        del followers[thing]

    def _place(self, thing: Thing, shot: Shot, template: Template, fit: Fit | None) -> None:
        if fit is None:
            return
        pixels = claim(template, fit.pose, shot.view, shot.state) if fit.confirmed >= SEEN / 2 else None
        replaces = shot in thing.placements
        thing.placements[shot] = Placement(template, fit, pixels)
        if replaces:
            self._repaint(shot)
        else:
            _paint(shot, thing)

    def _repaint(self, shot: Shot) -> None:
        shot.owner[:], shot.sureness[:] = 0, 0
        for thing in self.all:
            _paint(shot, thing)

    def _is_scrap(self, shot: Shot, mask: Mask, template: Template, rivals: Container[Thing]) -> bool:
        """Say whether a mask is a part of a known object that its first mask left out."""
        bordering = np.unique(shot.owner[grown(mask, 3)])
        points = moved(template.home, thinned(template.body, 50))
        for thing, known in self._placed(shot):
            if thing not in rivals and template.radius < 0.8 * known.template.radius:
                body = moved(known.fit.pose, known.template.body)
                is_on = thing.label in bordering or np.median(distances(points, body)) < 0.03
                if is_on and likeness(template.palette, known.template.palette) > 0.65:
                    return True
        return False

    def _recognise(
        self, shot: Shot, mask: Mask, template: Template, rivals: Container[Thing]
    ) -> Thing | None:
        """Return the known object that a new mask shows: one that it covers, or a missing look-alike."""
        covered, shown = (
            np.bincount(pixels.ravel(), minlength=max(self._by_label, default=0) + 1)
            for pixels in (shot.owner[mask], shot.owner)
        )
        scores = {}
        for thing in (thing for thing in self.all if thing not in rivals):
            known, placement = thing.follower.template, thing.placements.get(shot)
            alike = likeness(template.palette, known.palette)
            ratio = min(template.radius, known.radius) / max(template.radius, known.radius)
            if covered[thing.label] > 0.5 * shown[thing.label] + 0.1 * mask.sum():
                scores[thing] = alike + 0.25 + covered[thing.label] / mask.sum()
            elif (
                placement is None or (placement.fit.score < 0.3 and placement.fit.refuted > 0.05)
            ) and ratio > 0.55:
                scores[thing] = alike
        best = max(scores, key=lambda thing: scores[thing], default=None)
        return best if best and scores[best] > 0.65 else None


def _paint(shot: Shot, thing: Thing) -> None:
    if (placement := thing.placements.get(shot)) and placement.pixels:
        crop, sure = placement.pixels
        wins = sure > shot.sureness[crop]
        shot.owner[crop][wins], shot.sureness[crop][wins] = thing.label, sure[wins]


def _taken(shot: Shot, thing: Thing) -> Mask:
    """Return the pixels that are surely another object's."""
    return np.asarray((shot.sureness > 100) & (shot.owner != thing.label))

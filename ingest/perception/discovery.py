"""Choosing the few shots on which SAM looks for objects."""

from dataclasses import dataclass, replace

import numpy as np

from affkg.ingest.geometry.arrays import Floats, Mask, thinned
from affkg.ingest.geometry.regions import bounds, grown, opened, pieces, share
from affkg.ingest.geometry.shapes import span
from affkg.ingest.geometry.surfaces import Outline, Surface, find_walls
from affkg.ingest.geometry.view import View
from affkg.ingest.perception.actors import length, loose_pieces
from affkg.ingest.perception.colours import Complexion, likeness, palette
from affkg.ingest.perception.foreground import FIXED, MOBILE, Shot
from affkg.ingest.perception.hindsight import inseparable, is_false
from affkg.ingest.perception.lookout import Lookout
from affkg.ingest.perception.people import find_people
from affkg.ingest.perception.proposals import LARGEST_M, propose
from affkg.ingest.perception.relief import LEAST_PIXELS, Relief
from affkg.ingest.perception.template import Template
from affkg.ingest.perception.things import Things
from affkg.ingest.sampling import spaced

CHECK_S = 0.5
"""Shots this far apart are checked for something new."""
STILL_S = 0.3
FOOT_M = 0.06
"""A thing stands on a surface if it can be seen to come this near."""


@dataclass(frozen=True)
class _Lead:
    """The pixels of a shot that may be an object not yet known."""

    shot: Shot
    seeds: Mask
    foreign: Mask
    worth: float


class Discovery:
    """Spends a budget of SAM's time where the most is left unexplained."""

    def __init__(self, lookout: Lookout, things: Things, surfaces: list[Surface]) -> None:
        self._lookout, self._things, self._surfaces = lookout, things, surfaces
        self._tried: list[tuple[View, Mask]] = []

    def search(self, shots: list[Shot], people: dict[Shot, Mask], rim: Mask, complexion: Complexion) -> None:
        """Find the objects in a window: first those that stand free, then those that people hold."""
        self._shots, self._rim, self._people = shots, rim, people
        self._times = np.array([shot.view.seconds for shot in shots])
        duration = self._times[-1] - self._times[0]
        checked = spaced(shots, 2 + int(duration / CHECK_S))
        self._others = self._actor_palette(checked)
        self._complexion = complexion
        walls = [wall for shot in spaced(shots, 2) for wall in find_walls(shot.view, shot.state == FIXED)]
        self._reliefs = {shot: Relief(shot.view, self._surfaces, walls) for shot in {*checked, *people}}
        for shot in spaced(checked, 5):
            self._reliefs[shot].find_painted(
                [other.view for other in spaced(checked, 3) if other is not shot]
            )
        for _ in range(3 + int(duration / 2.5)):
            leads = [lead for shot in checked if (lead := self._standing(shot))]
            if not leads:
                break
            best = max(leads, key=lambda lead: lead.worth)
            checked = [lead.shot for lead in leads if lead is not best]
            for part in self._parted(best):
                self._look(part, held=False)
        people = dict(people)
        while leads := [lead for shot, mask in people.items() if (lead := self._held(shot, mask))]:
            best = max(leads, key=lambda lead: lead.worth)
            people = {lead.shot: people[lead.shot] for lead in leads if lead is not best}
            self._look(best, held=True)
        del self._tried[:-12]
        self._reliefs.clear()

    def _actor_palette(self, shots: list[Shot]) -> Floats:
        tones = [np.empty((0, 3), np.uint8)]
        for shot in shots:
            parts, depth = loose_pieces(shot)
            tones += [shot.view.tone[part][::3] for part in parts if self._acts(shot, part, depth)]
        return palette(np.vstack(tones))

    def _acts(self, shot: Shot, piece: Mask, depth: Floats) -> bool:
        """Say whether a mobile piece reaches in or moves, as opposed to having been put down."""
        if (piece & self._rim).any() or length(shot.view, piece, depth) > LARGEST_M:
            return True
        points = thinned(shot.view.points(piece, depth), 200)
        near = np.searchsorted(self._times, shot.view.seconds + np.array([-STILL_S, STILL_S]))
        others = {self._shots[min(place, len(self._shots) - 1)] for place in near} - {shot}
        return bool(others) and not any(_shows(other.view, points).mean() > 0.7 for other in others)

    def _standing(self, shot: Shot) -> _Lead | None:
        relief, view = self._reliefs[shot], shot.view
        parts, depth = loose_pieces(shot)
        actors = np.zeros_like(self._rim)
        for part in parts:
            if self._acts(shot, part, depth):
                actors |= part
        # Fingertips that show beyond a held object look like things put down.
        near_actors = grown(actors, 3) | (grown(actors, view.camera.height // 16) & (shot.state == MOBILE))
        seeds = self._untried(
            relief,
            (relief.raised | relief.blanks | relief.painted) & ~grown(shot.owner > 0, 2) & ~near_actors,
        )
        on_things = grown(shot.owner > 0, 4)
        lumps = [lump for lump in pieces(seeds, view.depth, LEAST_PIXELS) if relief.outlined(lump) > 0.4]
        footed = [
            lump for lump in lumps if relief.clearance[lump].min() < FOOT_M or (lump & relief.blanks).any()
        ]
        beside = grown(np.any([*footed, on_things], axis=0), 3)
        kept = [lump for lump in lumps if (lump & beside).any()]
        if not kept:
            return None
        seeds = np.any(kept, axis=0)
        crowded = np.count_nonzero(grown(actors, 8) & seeds)
        return _Lead(
            shot, seeds, actors, np.count_nonzero(seeds) - 3 * crowded - 0.02 * np.count_nonzero(actors)
        )

    def _parted(self, lead: _Lead) -> list[_Lead]:
        """Where an actor is near what is mobile, give that a closeup of its own, after the rest."""
        shot, near = lead.shot, grown(lead.foreign, lead.shot.view.camera.height // 5)
        handled = lead.seeds & grown(shot.state == MOBILE, 2)
        if not (handled & near).any():
            return [lead]
        for rest in pieces(lead.seeds & ~handled, shot.view.depth, 1):
            if np.count_nonzero(rest) < 5 * LEAST_PIXELS and (grown(rest, 3) & handled).any():
                handled |= rest
        return [replace(lead, seeds=seeds) for seeds in (lead.seeds & ~handled, handled) if seeds.any()]

    def _held(self, shot: Shot, people: Mask) -> _Lead | None:
        # A sleeve comes in from outside, and a glove is against what it carries.
        clothes = self._rim | grown(np.isin(shot.owner, list(self._things.carried(shot))), 4)
        lumps = [lump for lump in self._in_hands(shot, people) if not (lump & clothes).any()]
        if not lumps:
            return None
        # An object that is put down is gripped less, and is upright.
        heights = self._reliefs[shot].clearance
        worth = sum(lump.sum() * (5 if heights[lump].min() < FOOT_M else 1) for lump in lumps)
        return _Lead(shot, np.any(lumps, axis=0), people, float(worth))

    def _in_hands(self, shot: Shot, people: Mask) -> list[Mask]:
        """Return the mobile lumps that bare skin is against, and whose colours nobody wears."""
        view = shot.view
        lumps = []
        for lump in pieces(_unclaimed(shot, people), view.depth, 2 * LEAST_PIXELS):
            depths = view.depth[lump & (view.depth > 0)]
            if len(depths) < 0.3 * lump.sum() or not grown(lump, -2).any():
                continue
            against = grown(lump, 5) & grown(people, -1) & (np.abs(view.depth - np.median(depths)) < 0.12)
            is_gripped = against.sum() > 8 and self._complexion.skin_share(view.tone[against]) > 0.5
            if is_gripped and length(view, lump & (view.depth > 0), view.depth) < LARGEST_M:
                lumps += [lump] if self._complexion.worn_share(view.tone[lump]) < 0.55 else []
        return lumps

    def _untried(self, relief: Relief, seeds: Mask) -> Mask:
        view = relief.view
        seeds = opened(seeds)
        depth = view.depth
        if self._tried and relief.blanks.any():
            depth = np.where(depth > 0, depth, relief.ground_depth)
        for earlier, tried in self._tried:
            seeds &= depth > 0
            seeds[seeds] = ~_shows(earlier, view.points(seeds, depth), tried, slack=3)
        return opened(seeds) & grown(opened(seeds, 2), 4 if self._tried else 40)

    def _look(self, lead: _Lead, held: bool) -> None:
        shot, seeds, foreign = lead.shot, lead.seeds, lead.foreign
        view, relief = shot.view, self._reliefs[shot]
        if not held:
            self._tried.append((view, grown(seeds, 3) & ~_hands_breadth(view, foreign)))
            put_down = seeds & (shot.state == MOBILE)
            if (put_down & _hands_breadth(view, foreign)).any():
                # Motion lumps a person with what they hold. The networks can tell them apart.
                people = find_people(self._lookout, shot)
                loose = _unclaimed(shot, people)
                lumps = pieces(loose, np.ones_like(view.depth), LEAST_PIXELS) if people.any() else []
                gripped = [lump for lump in lumps if share(put_down, lump) > 0.2]
                gripped += [lump for lump in self._in_hands(shot, people) if (lump & put_down).any()]
                seeds = np.any([seeds & ~people, *gripped], axis=0)
                foreign = (foreign & ~grown(seeds, 2)) | people
        if not seeds.any():
            return
        masks = propose(relief, self._lookout.closeup(view, bounds(seeds)), seeds, foreign)
        masks = [
            mask & ~foreign for mask in masks if np.count_nonzero(mask & grown(seeds, 2)) > 0.15 * mask.sum()
        ]
        masks = [mask for mask in masks if self._could_be_new(shot, mask, foreign, held)]
        found = [(mask, Template(relief, mask, self._others, stands=not held)) for mask in masks]
        new = self._things.add(
            shot, found if held else self._grounded(shot, relief, found, grown(foreign, 4))
        )
        for thing in [thing for thing in new if is_false(thing, shot, self._people, held)]:
            self._things.discard(thing)
            del new[thing]
        for group in inseparable(new, shot):
            for thing in group:
                self._things.discard(thing)
            whole = np.any([new[thing] for thing in group], axis=0)
            self._things.add(shot, [(whole, Template(relief, whole, self._others, stands=not held))])

    def _could_be_new(self, shot: Shot, mask: Mask, foreign: Mask, held: bool) -> bool:
        """Refuse what the picture cuts off, scraps near a hand, parts of people, and false bumps."""
        view, area = shot.view, np.count_nonzero(mask)
        rim = mask & ~grown(np.pad(mask, 1), -1)[1:-1, 1:-1]
        if area < LEAST_PIXELS or np.count_nonzero(rim[1:-1, 1:-1]) < 0.8 * np.count_nonzero(rim):
            return False
        busy = foreign | np.isin(shot.owner, list(self._things.carried(shot)))
        is_slight = area < 7 * LEAST_PIXELS or share(self._reliefs[shot].clearance < 0.025, mask) > 0.5
        if is_slight and (mask & _hands_breadth(view, busy)).any():
            return False
        if share(shot.state == MOBILE, mask) > 0.3 and self._is_limb(shot, mask, foreign):
            return False
        if held:
            return self._complexion.worn_share(view.tone[mask]) < 0.55
        return not self._reliefs[shot].is_bump(mask, busy)

    def _is_limb(self, shot: Shot, mask: Mask, actors: Mask) -> bool:
        """Say whether a mask has the colour of the arm beside it, or is skin that goes on beyond it."""
        tone, skin = shot.view.tone, self._complexion
        arm = grown(actors, -1) & grown(mask, 12)
        if np.count_nonzero(arm) > 20 and likeness(palette(tone[arm]), palette(tone[mask])) > 0.7:
            return True
        beyond = grown(mask, 4) & ~grown(mask, 2) & ((shot.state == MOBILE) | (shot.view.depth == 0))
        goes_on = np.count_nonzero(skin.is_skin(tone[beyond])) >= 10
        return bool(skin.is_known and goes_on and skin.skin_share(tone[mask]) > 0.7)

    def _grounded(
        self, shot: Shot, relief: Relief, found: list[tuple[Mask, Template]], actors: Mask
    ) -> list[tuple[Mask, Template]]:
        """Keep what stands on a surface, or else on, in or behind a known object with no actor against it."""
        kept: list[tuple[Mask, Template]] = []
        known = shot.owner > 0
        for mask, template in sorted(found, key=lambda pair: span(pair[1].body)[0] + pair[1].home[2, 3]):
            footed = relief.clearance[mask].min() < FOOT_M or relief.blanks[mask].any()
            below = shot.view.points(known & grown(mask, 5))
            points = template.body + template.home[:3, 3]
            is_free = not (mask & actors & (shot.state == MOBILE)).any()
            if footed or (is_free and len(below) and (Outline(points).distance(below) < 0.15).any()):
                kept.append((mask, template))
                known |= mask
        return kept


def _unclaimed(shot: Shot, people: Mask) -> Mask:
    """Return what is mobile, and neither a known object nor a person."""
    return opened((shot.state == MOBILE) & ~grown(shot.owner > 0, 2) & ~grown(people, 1))


def _hands_breadth(view: View, actors: Mask) -> Mask:
    return grown(actors, view.camera.height // 12)


def _shows(view: View, points: Floats, within: Mask | None = None, slack: float = 1.5) -> Mask:
    """Return for each world point whether a view has it too, or has no reading there."""
    inside, pixels = view.pixels(points)
    depth, ahead = view.depth[pixels], view.project(points)[:, 2]
    same = (depth == 0) | (
        np.abs(depth - ahead) < slack * view.tolerance(float(np.median(ahead)) if len(ahead) else 0)
    )
    return np.asarray(inside & same & (True if within is None else within[pixels]))

"""Choosing the few shots on which SAM looks for objects."""

from dataclasses import dataclass, replace
from itertools import compress

import numpy as np

from affkg.ingest.geometry.arrays import Mask
from affkg.ingest.geometry.regions import bounds, grown, opened, pieces, share
from affkg.ingest.geometry.shapes import span
from affkg.ingest.geometry.surfaces import Outline, Surface, find_walls
from affkg.ingest.geometry.view import View
from affkg.ingest.perception.actors import loose_pieces
from affkg.ingest.perception.anatomy import Anatomy
from affkg.ingest.perception.company import Company, shows, unclaimed
from affkg.ingest.perception.foreground import FIXED, MOBILE, Shot
from affkg.ingest.perception.hindsight import are_twins, inseparable, is_false, is_wall_of
from affkg.ingest.perception.lookout import Lookout
from affkg.ingest.perception.people import find_people
from affkg.ingest.perception.proposals import propose
from affkg.ingest.perception.relief import LEAST_PIXELS, Relief
from affkg.ingest.perception.template import Template
from affkg.ingest.perception.things import Thing, Things
from affkg.ingest.sampling import spaced

CHECK_S = 0.5
"""Shots this far apart are checked for something new."""
FOOT_M = 0.06
"""A thing stands on a surface if it can be seen to come this near."""


@dataclass(frozen=True)
class _Lead:
    """The pixels of a shot that may be an object not yet known."""

    shot: Shot
    seeds: Mask
    foreign: Mask
    worth: float
    by_shape: bool = False
    """Its shape says that it is no part of the arm, so that colour need not."""


class Discovery:
    """Spends a budget of SAM's time where the most is left unexplained."""

    def __init__(self, lookout: Lookout, things: Things, surfaces: list[Surface]) -> None:
        self._lookout, self._things, self._surfaces = lookout, things, surfaces
        self._tried: list[tuple[View, Mask]] = []

    def search(self, shots: list[Shot], company: Company) -> None:
        """Find the objects in a window: first those that stand free, then those that people hold."""
        self._company, people = company, company.people
        duration = shots[-1].view.seconds - shots[0].view.seconds
        checked = watched = spaced(shots, 2 + int(duration / CHECK_S))
        self._others = self._company.palette_in(checked)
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
        while leads := [lead for shot, mask in people.items() if (lead := self._held(shot, mask))]:
            best = max(leads, key=lambda lead: lead.worth)
            people = {lead.shot: people[lead.shot] for lead in leads if lead is not best}
            self._look(best, held=True)
        pinches = [lead for shot in spaced(watched, 8) if (lead := self._pinched(shot))]
        if len(pinches) > 2:
            self._look(max(pinches, key=lambda lead: lead.worth), held=True)
        del self._tried[:-12]
        self._reliefs.clear()

    def _standing(self, shot: Shot) -> _Lead | None:
        relief, view = self._reliefs[shot], shot.view
        parts, depth = loose_pieces(shot)
        actors = np.zeros_like(self._company.rim)
        for part in parts:
            if self._company.acts(shot, part, depth):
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
        clothes = self._company.rim | grown(np.isin(shot.owner, list(self._things.carried(shot))), 4)
        lumps = [lump for lump in self._company.in_hands(shot, people) if not (lump & clothes).any()]
        if not lumps:
            return None
        # An object that is put down is gripped less, and is upright.
        heights = self._reliefs[shot].clearance
        worth = sum(lump.sum() * (5 if heights[lump].min() < FOOT_M else 1) for lump in lumps)
        return _Lead(shot, np.any(lumps, axis=0), people, float(worth))

    def _pinched(self, shot: Shot) -> _Lead | None:
        """Find by shape what an arm holds, which colour cannot tell if it is a robot's or wears a glove."""
        parts, depth = loose_pieces(shot)
        rim, known = self._company.rim | shot.view.blind, grown(shot.owner > 0, 3)
        for arm in (part for part in parts if (part & rim).any() and not (part & known).any()):
            if (lump := Anatomy(shot, arm, depth, rim, self._company.complexion).burden()) is not None:
                return _Lead(
                    shot, lump, arm & ~grown(lump, shot.view.camera.height // 24), lump.sum(), by_shape=True
                )
        return None

    def _untried(self, relief: Relief, seeds: Mask) -> Mask:
        view = relief.view
        seeds = opened(seeds)
        depth = view.depth
        if self._tried and relief.blanks.any():
            depth = np.where(depth > 0, depth, relief.ground_depth)
        for earlier, tried in self._tried:
            seeds &= depth > 0
            seeds[seeds] = ~shows(earlier, view.points(seeds, depth), tried, slack=3)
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
                loose = unclaimed(shot, people)
                lumps = pieces(loose, np.ones_like(view.depth), LEAST_PIXELS) if people.any() else []
                gripped = [lump for lump in lumps if share(put_down, lump) > 0.2]
                gripped += [lump for lump in self._company.in_hands(shot, people) if (lump & put_down).any()]
                seeds = np.any([seeds & ~people, *gripped], axis=0)
                foreign = (foreign & ~grown(seeds, 2)) | people
        if not seeds.any():
            return
        masks = propose(relief, self._lookout.closeup(view, bounds(seeds)), seeds, foreign)
        masks = [
            mask & ~foreign for mask in masks if np.count_nonzero(mask & grown(seeds, 2)) > 0.15 * mask.sum()
        ]
        fit = [self._could_be_new(lead, mask, foreign, held) for mask in masks]
        for mask in (mask for mask, is_fit in zip(masks, fit, strict=True) if not is_fit and not held):
            if (mask & _hands_breadth(view, foreign)).any():  # it gets another chance with no hand near
                self._tried[-1][1][grown(mask, 4)] = False
        masks = list(compress(masks, fit))
        found = [(mask, Template(relief, mask, self._others, stands=not held)) for mask in masks]
        new = self._things.add(
            shot, found if held else self._grounded(shot, relief, found, grown(foreign, 4))
        )
        self._revise(new, lead, held)

    def _revise(self, new: dict[Thing, Mask], lead: _Lead, held: bool) -> None:
        """Drop or join the things just found, now that they have been followed through time."""
        shot, relief = lead.shot, self._reliefs[lead.shot]
        # The networks may take a robot's arm, with what it holds, for a person.
        worn = {when: mask & (not lead.by_shape) for when, mask in self._company.people.items()}
        for thing in [thing for thing in new if is_false(thing, shot, worn, held)]:
            self._things.discard(thing)
            del new[thing]
        for thing in list(new):
            if twin := next(
                (old for old in self._things.all if old not in new and are_twins(old, thing)), None
            ):
                self._things.merge(twin, thing)
                del new[thing]
        for old in [thing for thing in self._things.all if thing not in new and thing.solid is None]:
            if any(is_wall_of(old, thing, shot) for thing in new):
                self._things.discard(old)
        for group in inseparable(new, shot):
            for thing in group:
                self._things.discard(thing)
            whole = np.any([new[thing] for thing in group], axis=0)
            self._things.add(shot, [(whole, Template(relief, whole, self._others, stands=not held))])

    def _could_be_new(self, lead: _Lead, mask: Mask, foreign: Mask, held: bool) -> bool:
        """Refuse what the picture cuts off, scraps near a hand, parts of people, and false bumps."""
        shot, view, area = lead.shot, lead.shot.view, np.count_nonzero(mask)
        if lead.by_shape:
            fingers = (shot.state == MOBILE) & ~grown(mask, 2)
            return share(mask, lead.seeds) > 0.6 and not self._company.is_limb(shot, mask, fingers)
        rim = mask & ~grown(np.pad(mask, 1), -1)[1:-1, 1:-1]
        if area < LEAST_PIXELS or np.count_nonzero(rim[1:-1, 1:-1]) < 0.8 * np.count_nonzero(rim):
            return False
        busy = foreign | np.isin(shot.owner, list(self._things.carried(shot)))
        height = self._reliefs[shot].clearance
        is_low = share(height < 0.025, mask) > 0.5 and share(height < 0.04, mask) > 0.8  # a tray has walls
        is_slight = area < 7 * LEAST_PIXELS or is_low
        if is_slight and (mask & _hands_breadth(view, busy)).any():
            return False
        if share(shot.state == MOBILE, mask) > 0.3 and self._company.is_limb(shot, mask, foreign):
            return False
        looks = (
            self._company.complexion.skin_share(view.tone[mask]),
            self._company.complexion.worn_share(view.tone[mask]),
        )
        if min(looks) > 0.8 and (grown(mask, 2) & foreign).any():
            return False
        if held:
            return looks[1] < 0.55
        return not self._reliefs[shot].is_bump(mask, busy)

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


def _hands_breadth(view: View, actors: Mask) -> Mask:
    return grown(actors, view.camera.height // 12)

"""Choosing the few shots, and the pixels in them, where SAM is to look for objects."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from affkg.ingest.geometry.arrays import Mask
from affkg.ingest.geometry.regions import grown, opened, pieces
from affkg.ingest.geometry.surfaces import Surface, find_walls
from affkg.ingest.geometry.view import View
from affkg.ingest.perception.actors import loose_pieces
from affkg.ingest.perception.anatomy import Anatomy
from affkg.ingest.perception.colours import palette
from affkg.ingest.perception.company import Company, shows
from affkg.ingest.perception.foreground import FIXED, MOBILE, Shot
from affkg.ingest.perception.relief import LEAST_PIXELS, Relief
from affkg.ingest.perception.things import Things
from affkg.ingest.sampling import spaced

CHECK_S = 0.5
"""Shots this far apart are checked for something new."""
FOOT_M = 0.06
"""A thing stands on a surface if it can be seen to come this near."""

Tried = list[tuple[View, Mask]]
"""Where SAM has already looked for standing objects."""


@dataclass(frozen=True)
class Lead:
    """The pixels of a shot that may be an object not yet known."""

    shot: Shot
    relief: Relief
    seeds: Mask
    foreign: Mask
    """The pixels of actors."""
    worth: float
    held: bool = False
    by_shape: bool = False
    """Its shape says that it is no part of the arm, so that colour need not."""


class Scout:
    """Spends one window's budget of SAM's time where the most is left unexplained."""

    def __init__(
        self, shots: list[Shot], company: Company, things: Things, surfaces: list[Surface], tried: Tried
    ) -> None:
        self._company, self._things, self._tried = company, things, tried
        self._duration = shots[-1].view.seconds - shots[0].view.seconds
        self._checked = checked = spaced(shots, 2 + int(self._duration / CHECK_S))
        self._acting = {shot: company.acting(shot) for shot in checked}
        tones = [shot.view.tone[part][::3] for shot, parts in self._acting.items() for part in parts]
        self.actors_palette = palette(np.vstack([np.empty((0, 3), np.uint8), *tones]))
        walls = [wall for shot in spaced(shots, 2) for wall in find_walls(shot.view, shot.state == FIXED)]
        self._reliefs = {shot: Relief(shot.view, surfaces, walls) for shot in {*checked, *company.people}}
        for shot in spaced(checked, 5):
            others = [other.view for other in spaced(checked, 3) if other is not shot]
            self._reliefs[shot].find_painted(others)

    def leads(self) -> Iterator[Lead]:
        """Yield what stands free, and then what is held. Each is chosen once the last has been looked at."""
        checked, people = self._checked, self._company.people
        for _ in range(3 + int(self._duration / 2.5)):
            leads = [lead for shot in checked if (lead := self._standing(shot))]
            if not leads:
                break
            best = max(leads, key=lambda lead: lead.worth)
            checked = [lead.shot for lead in leads if lead is not best]
            yield from _parted(best)
        while leads := [lead for shot, mask in people.items() if (lead := self._held(shot, mask))]:
            best = max(leads, key=lambda lead: lead.worth)
            people = {lead.shot: people[lead.shot] for lead in leads if lead is not best}
            yield best
        pinches = [lead for shot in spaced(self._checked, 8) if (lead := self._pinched(shot))]
        if len(pinches) > 2:
            yield max(pinches, key=lambda lead: lead.worth)

    def _standing(self, shot: Shot) -> Lead | None:
        relief, view = self._reliefs[shot], shot.view
        actors = np.zeros_like(self._company.rim)
        # The pieces that gave the palette still hold in the first round, before anything has been found.
        for part in self._acting.pop(shot) if shot in self._acting else self._company.acting(shot):
            actors |= part
        # Fingertips that show beyond a held object look like things put down.
        near_actors = grown(actors, 3) | (grown(actors, view.camera.height // 16) & (shot.state == MOBILE))
        suspect = relief.raised | relief.blanks | relief.painted
        seeds = self._untried(relief, suspect & ~grown(shot.owner > 0, 2) & ~near_actors)
        lumps = [lump for lump in pieces(seeds, view.depth, LEAST_PIXELS) if relief.outlined(lump) > 0.4]
        footed = [lump for lump in lumps if is_footed(relief, lump)]
        beside = grown(np.any([*footed, grown(shot.owner > 0, 4)], axis=0), 3)
        kept = [lump for lump in lumps if (lump & beside).any()]
        if not kept:
            return None
        seeds = np.any(kept, axis=0)
        crowded = np.count_nonzero(grown(actors, 8) & seeds)
        worth = np.count_nonzero(seeds) - 3 * crowded - 0.02 * np.count_nonzero(actors)
        return Lead(shot, relief, seeds, actors, worth)

    def _held(self, shot: Shot, people: Mask) -> Lead | None:
        # A sleeve comes in from outside, and a glove is against what it carries.
        clothes = self._company.rim | grown(self._things.carried_pixels(shot), 4)
        lumps = [lump for lump in self._company.in_hands(shot, people) if not (lump & clothes).any()]
        if not lumps:
            return None
        # An object that is put down is gripped less, and is upright.
        relief = self._reliefs[shot]
        worth = sum(lump.sum() * (5 if relief.clearance[lump].min() < FOOT_M else 1) for lump in lumps)
        return Lead(shot, relief, np.any(lumps, axis=0), people, float(worth), held=True)

    def _pinched(self, shot: Shot) -> Lead | None:
        """Find by shape what an arm holds, which colour cannot tell if it is a robot's or wears a glove."""
        parts, depth = loose_pieces(shot)
        rim, known = self._company.rim | shot.view.blind, grown(shot.owner > 0, 3)
        for arm in (part for part in parts if (part & rim).any() and not (part & known).any()):
            if (lump := Anatomy(shot, arm, depth, rim, self._company.complexion).burden()) is not None:
                foreign = arm & ~grown(lump, shot.view.camera.height // 24)
                return Lead(shot, self._reliefs[shot], lump, foreign, lump.sum(), held=True, by_shape=True)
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


def is_footed(relief: Relief, mask: Mask) -> bool:
    """Say whether a mask comes down to a surface, or is a patch of one that has no depth."""
    return bool(relief.clearance[mask].min() < FOOT_M or relief.blanks[mask].any())


def _parted(lead: Lead) -> list[Lead]:
    """Where an actor is near what is mobile, give that a closeup of its own, after the rest."""
    shot, near = lead.shot, grown(lead.foreign, lead.shot.view.camera.height // 5)
    handled = lead.seeds & grown(shot.state == MOBILE, 2)
    if not (handled & near).any():
        return [lead]
    for rest in pieces(lead.seeds & ~handled, shot.view.depth, 1):
        if np.count_nonzero(rest) < 5 * LEAST_PIXELS and (grown(rest, 3) & handled).any():
            handled |= rest
    return [replace(lead, seeds=seeds) for seeds in (lead.seeds & ~handled, handled) if seeds.any()]

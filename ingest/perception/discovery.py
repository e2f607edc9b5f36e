"""Following each lead with SAM, and taking in what turns out to be a new object."""

from dataclasses import replace

import numpy as np

from affkg.ingest.geometry.arrays import Mask
from affkg.ingest.geometry.regions import bounds, grown, pieces, share
from affkg.ingest.geometry.shapes import span
from affkg.ingest.geometry.surfaces import Outline, Surface
from affkg.ingest.perception.company import WORN, Company, unclaimed
from affkg.ingest.perception.foreground import MOBILE, Shot
from affkg.ingest.perception.hindsight import are_twins, inseparable, is_false, is_wall_of
from affkg.ingest.perception.leads import Lead, Scout, Tried, is_footed
from affkg.ingest.perception.lookout import Lookout
from affkg.ingest.perception.people import find_people
from affkg.ingest.perception.proposals import propose
from affkg.ingest.perception.relief import LEAST_PIXELS
from affkg.ingest.perception.template import Template
from affkg.ingest.perception.things import Thing, Things

_Found = list[tuple[Mask, Template]]


class Discovery:
    """Adds to `things` the objects that each window shows for the first time."""

    def __init__(self, lookout: Lookout, things: Things, surfaces: list[Surface]) -> None:
        self._lookout, self._things, self._surfaces = lookout, things, surfaces
        self._tried: Tried = []

    def search(self, shots: list[Shot], company: Company) -> None:
        scout = Scout(shots, company, self._things, self._surfaces, self._tried)
        self._company, self._actors_palette = company, scout.actors_palette
        for lead in scout.leads():
            if not lead.held:
                self._tried.append((lead.shot.view, grown(lead.seeds, 3) & ~_hands_breadth(lead.foreign)))
                lead = self._without_people(lead)
            if lead.seeds.any():
                self._revise(self._things.add(lead.shot, self._look(lead)), lead)
        del self._tried[:-12]

    def _without_people(self, lead: Lead) -> Lead:
        """Motion lumps a person with what they have just put down. The networks can tell them apart."""
        shot, put_down = lead.shot, lead.seeds & (lead.shot.state == MOBILE)
        if not (put_down & _hands_breadth(lead.foreign)).any():
            return lead
        people = find_people(self._lookout, shot)
        loose = unclaimed(shot, people)
        lumps = pieces(loose, np.ones_like(shot.view.depth), LEAST_PIXELS) if people.any() else []
        gripped = [lump for lump in lumps if share(put_down, lump) > 0.2]
        gripped += [lump for lump in self._company.in_hands(shot, people) if (lump & put_down).any()]
        seeds = np.any([lead.seeds & ~people, *gripped], axis=0)
        return replace(lead, seeds=seeds, foreign=(lead.foreign & ~grown(seeds, 2)) | people)

    def _look(self, lead: Lead) -> _Found:
        seeds, foreign, found = lead.seeds, lead.foreign, []
        closeup = self._lookout.closeup(lead.shot.view, bounds(seeds))
        for whole in propose(lead.relief, closeup, seeds, foreign):
            if np.count_nonzero(whole & grown(seeds, 2)) <= 0.15 * whole.sum():
                continue
            mask = whole & ~foreign
            if self._could_be_new(lead, mask):
                found.append((mask, self._template(lead, mask)))
            elif not lead.held and (mask & _hands_breadth(foreign)).any():
                self._tried[-1][1][grown(mask, 4)] = False  # It gets another chance with no hand near.
        return found if lead.held else _grounded(lead, found)

    def _template(self, lead: Lead, mask: Mask) -> Template:
        return Template(lead.relief, mask, self._actors_palette, stands=not lead.held)

    def _could_be_new(self, lead: Lead, mask: Mask) -> bool:
        """Refuse what the picture cuts off, scraps near a hand, parts of people, and false bumps."""
        shot, company, area = lead.shot, self._company, np.count_nonzero(mask)
        if lead.by_shape:
            fingers = (shot.state == MOBILE) & ~grown(mask, 2)
            return share(mask, lead.seeds) > 0.6 and not company.is_limb(shot, mask, fingers)
        rim = mask & ~grown(np.pad(mask, 1), -1)[1:-1, 1:-1]
        if area < LEAST_PIXELS or np.count_nonzero(rim[1:-1, 1:-1]) < 0.8 * np.count_nonzero(rim):
            return False
        busy, height = lead.foreign | self._things.carried_pixels(shot), lead.relief.clearance
        is_low = share(height < 0.025, mask) > 0.5 and share(height < 0.04, mask) > 0.8  # a tray has walls
        is_slight = area < 7 * LEAST_PIXELS or is_low
        if is_slight and (mask & _hands_breadth(busy)).any():
            return False
        if share(shot.state == MOBILE, mask) > 0.3 and company.is_limb(shot, mask, lead.foreign):
            return False
        tones = shot.view.tone[mask]
        skin, worn = company.complexion.skin_share(tones), company.complexion.worn_share(tones)
        if min(skin, worn) > 0.8 and (grown(mask, 2) & lead.foreign).any():
            return False
        return worn < WORN if lead.held else not lead.relief.is_bump(mask, busy)

    def _revise(self, new: dict[Thing, Mask], lead: Lead) -> None:
        """Drop or join the things just found, now that they have been followed through time."""
        shot, things = lead.shot, self._things
        # The networks may take a robot's arm, with what it holds, for a person.
        worn = {when: mask & (not lead.by_shape) for when, mask in self._company.people.items()}
        for thing in [thing for thing in new if is_false(thing, shot, worn, lead.held)]:
            things.discard(thing)
            del new[thing]
        for thing in list(new):
            if twin := next((old for old in things.all if old not in new and are_twins(old, thing)), None):
                things.merge(twin, thing)
                del new[thing]
        for old in [thing for thing in things.all if thing not in new and thing.solid is None]:
            if any(is_wall_of(old, thing, shot) for thing in new):
                things.discard(old)
        for group in inseparable(new, shot):
            for thing in group:
                things.discard(thing)
            whole = np.any([new[thing] for thing in group], axis=0)
            things.add(shot, [(whole, self._template(lead, whole))])


def _grounded(lead: Lead, found: _Found) -> _Found:
    """Keep what stands on a surface, or else on, in or behind a known object with no actor against it."""
    shot, kept = lead.shot, _Found()
    known, actors = shot.owner > 0, grown(lead.foreign, 4) & (shot.state == MOBILE)
    for mask, template in sorted(found, key=lambda pair: span(pair[1].body)[0] + pair[1].home[2, 3]):
        below = shot.view.points(known & grown(mask, 5))
        points = template.body + template.home[:3, 3]
        if is_footed(lead.relief, mask) or (
            not (mask & actors).any() and len(below) and (Outline(points).distance(below) < 0.15).any()
        ):
            kept.append((mask, template))
            known |= mask
    return kept


def _hands_breadth(actors: Mask) -> Mask:
    return grown(actors, actors.shape[0] // 12)

"""What following a new object through time tells about whether it is one."""

from collections.abc import Iterable
from itertools import combinations

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from affkg.ingest.geometry.arrays import Floats, Mask, moved
from affkg.ingest.geometry.regions import grown, share
from affkg.ingest.geometry.shapes import HOLLOW, span
from affkg.ingest.geometry.surfaces import Outline
from affkg.ingest.perception.colours import likeness
from affkg.ingest.perception.following import FOUND, SLIPS_AWAY_S
from affkg.ingest.perception.foreground import GROUND, Shot
from affkg.ingest.perception.template import Template
from affkg.ingest.perception.things import Placement, Thing
from affkg.ingest.stretches import neighbours, runs

LASTS_S = 0.5
GLIMPSED_S = 4.0
"""Faint sightings are believed between two clear ones that are no further apart than this."""
_DOUBTED = FOUND - 0.05
"""Below this score, a moving object may have been lost to something else."""


def is_false(thing: Thing, found_in: Shot, people: dict[Shot, Mask], held: bool) -> bool:
    """Say whether a thing is a part of a person, or too fleeting for an object, as a poured stream is."""
    worn = []
    for shot, mask in people.items():
        if shot is not found_in and mask.any() and (own := shot.owner == thing.label).any():
            worn.append(share(grown(mask, 1), own) > 0.5)
    if worn and np.mean(worn) > (0.45 if held else 0.8) and (held or len(worn) > 2):
        return True
    times = [shot.view.seconds for shot in people]
    clear, likely = (
        {
            shot.view.seconds: at.fit.pose[:3, 3]
            for shot, at in thing.placements.items()
            if at.fit.score > least
        }
        for least in (0.55, FOUND)
    )
    if held and _spread(likely.values()) > 0.15 and len(likely) > 0.6 * len(thing.placements):
        clear = likely  # a soft thing is never a close fit
    if held and _spread(clear.values()) < 0.06:
        return True
    return bool(np.ptp(list(clear)) < min(LASTS_S, 0.25 * np.ptp(times)))


def strays(thing: Thing, shots: list[Shot]) -> list[Shot]:
    """Return the shots in which a thing has wandered off on faint evidence, long after it was last clear.

    What is lost behind something tends to settle on a patch of the same colour, such as a sleeve.
    """
    found = [shot for shot, placement in thing.placements.items() if _has_sunk(placement, shot)]
    fits = [at.fit if (at := thing.placements.get(shot)) and shot not in found else None for shot in shots]
    faint = np.array([fit is None or (fit.is_moving and fit.score < _DOUBTED) for fit in fits])
    times = np.array([shot.view.seconds for shot in shots])
    for run in runs(faint):
        ends, places = neighbours(run, len(shots)), range(run.start, run.stop)
        if not ends or (len(ends) == 2 and np.ptp(times[ends]) < GLIMPSED_S):
            continue
        doubted = {place for place in places if fits[place]}
        for end in ends:
            anchor = fits[end]
            for place in places if end < run.start else places[::-1]:
                if not (anchor and (fit := fits[place])):
                    break
                if abs(times[place] - times[end]) <= SLIPS_AWAY_S:
                    anchor = fit
                elif np.linalg.norm((fit.pose - anchor.pose)[:3, 3]) > 0.06:
                    break
                doubted.discard(place)
        found += [shots[place] for place in doubted]
    return found


def are_twins(first: Thing, second: Thing) -> bool:
    """Say whether two things are one that was found twice: they look alike, and lay claim to one place."""
    one, other = first.follower.template, second.follower.template
    if likeness(one.palette, other.palette) < 0.65 or not 0.55 < one.radius / other.radius < 1 / 0.55:
        return False
    shared = []
    for shot, placement in first.placements.items():
        if (rival := second.placements.get(shot)) and min(placement.fit.score, rival.fit.score) > FOUND:
            here, there = shot.view.project(np.array([placement.fit.pose[:3, 3], rival.fit.pose[:3, 3]]))
            shared.append(
                np.linalg.norm((here - there)[:2]) * here[2] / shot.view.camera.fx < 0.7 * one.radius
            )
    return len(shared) > 2 and bool(np.mean(shared) > 0.8)


def is_wall_of(part: Thing, vessel: Thing, shot: Shot) -> bool:
    """Say whether a thing is only one wall of a vessel, and was found before the whole."""
    wall, whole = part.placements.get(shot), vessel.placements[shot]
    if wall is None or whole.template.hollowness < HOLLOW:
        return False
    inset = Outline(moved(whole.fit.pose, whole.template.body)).distance(
        moved(wall.fit.pose, wall.template.body)
    )
    return bool(
        np.percentile(np.abs(inset), 80) < 0.015
        and likeness(wall.template.palette, whole.template.palette) > 0.5
    )


def inseparable(things: dict[Thing, Mask], shot: Shot) -> list[set[Thing]]:
    """Return the groups of things that border on each other in a shot and only ever travel as one."""
    groups = DisjointSet(things)
    for first, second in combinations(things, 2):
        templates = [thing.placements[shot].template for thing in (first, second)]
        if (
            _holds(*templates)
            or _holds(*templates[::-1])
            or not (grown(things[first], 3) & things[second]).any()
        ):
            continue
        places = np.array(
            [
                [one.fit.pose[:3, 3], other.fit.pose[:3, 3]]
                for when, one in first.placements.items()
                if (other := second.placements.get(when)) and min(one.fit.score, other.fit.score) > 0.5
            ]
        )
        apart = np.linalg.norm(places[:, 0] - places[:, 1], axis=1)
        travelled = np.linalg.norm(np.ptp(places, axis=0), axis=1).min()
        if travelled > 0.08 and np.mean(np.abs(apart - np.median(apart)) < 0.03) > 0.85:
            groups.merge(first, second)
    return [group for group in groups.subsets() if len(group) > 1]


def _has_sunk(placement: Placement, shot: Shot) -> bool:
    """Say whether a thick thing that was taken away is only imagined in a surface of its colour."""
    template, fit = placement.template, placement.fit
    if not (placement.pixels and fit.is_faint and np.ptp(span(template.body)) > 0.025):
        return False
    crop, sure = placement.pixels
    return share(shot.state[crop] == GROUND, sure > 0) > 0.85


def _spread(places: Iterable[Floats]) -> float:
    return float(np.linalg.norm(np.ptp(list(places), axis=0)))


def _holds(vessel: Template, content: Template) -> bool:
    offset = content.home[:3, 3] - vessel.home[:3, 3]
    return vessel.hollowness > HOLLOW and bool(Outline(vessel.body).distance(offset) < -0.005)

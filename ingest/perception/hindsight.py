"""What following a new object through time tells about whether it is one."""

from itertools import combinations

import numpy as np
from scipy.cluster.hierarchy import DisjointSet

from affkg.ingest.geometry.arrays import Mask
from affkg.ingest.geometry.regions import grown, share
from affkg.ingest.geometry.shapes import HOLLOW
from affkg.ingest.geometry.surfaces import Outline
from affkg.ingest.perception.foreground import Shot
from affkg.ingest.perception.template import Template
from affkg.ingest.perception.things import Thing

LASTS_S = 0.5


def is_false(thing: Thing, found_in: Shot, people: dict[Shot, Mask], held: bool) -> bool:
    """Say whether a thing is a part of a person, or too fleeting for an object, as a poured stream is."""
    worn = []
    for shot, mask in people.items():
        if shot is not found_in and mask.any() and (own := shot.owner == thing.label).any():
            worn.append(share(grown(mask, 1), own) > 0.5)
    if worn and np.mean(worn) > (0.45 if held else 0.8) and (held or len(worn) > 2):
        return True
    times = [shot.view.seconds for shot in people]
    clear = {
        shot.view.seconds: at.fit.pose[:3, 3] for shot, at in thing.placements.items() if at.fit.score > 0.55
    }
    if held and np.linalg.norm(np.ptp(list(clear.values()), axis=0)) < 0.06:
        return True
    return bool(np.ptp(list(clear)) < min(LASTS_S, 0.25 * np.ptp(times)))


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


def _holds(vessel: Template, content: Template) -> bool:
    offset = content.home[:3, 3] - vessel.home[:3, 3]
    return vessel.hollowness > HOLLOW and bool(Outline(vessel.body).distance(offset) < -0.005)

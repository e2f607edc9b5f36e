"""Lasting identities for hands, heads and bodies."""

from collections import Counter, defaultdict
from dataclasses import replace

import numpy as np
from scipy.optimize import linear_sum_assignment

from affkg.activity import Kind
from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Array, Floats, Mask, nearest_distances, subsample
from affkg.ingest.geometry.regions import area_px
from affkg.ingest.geometry.view import View
from affkg.ingest.masks import EntityInfo
from affkg.ingest.perception.hands import Actors

_FIRST_LABEL = 60000
"""Above the labels of objects and surfaces."""
_POINTS = 300
"""Enough of a body part to give its centre."""
_MAX_JUMP_M = 2
"""A match over this distance is as bad as any, and so is one with a label that is new."""
_MAX_ABSENCE_S = 1
"""A label that has been away this long or longer is as good as two hands' lengths farther off."""


class ActorAssociation:
    """Gives each body part the label of the nearest one before it. One that comes back takes a free label."""

    def __init__(self) -> None:
        self.identities: dict[int, EntityInfo] = {}
        self._last: dict[int, tuple[Floats, float]] = {}
        """Each label's latest centre in the world, and the time of it in seconds."""
        self._body_votes: dict[int, Counter[int]] = defaultdict(Counter)
        """For each hand and head, in how many frames each body was the nearest."""

    def labelled(self, view: View, actors: Actors) -> Array:
        """Return the (height, width) label image of the next frame's actors."""
        labels = np.zeros(view.depth.shape, np.uint16)
        bodies = self._assign("body", _people(view, actors), labels, view, actors.depth)
        parts = self._assign("head", actors.heads, labels, view, actors.depth)
        parts |= self._assign("hand", actors.hands, labels, view, actors.depth)
        for label, points in parts.items():
            gaps = {
                body: nearest_distances(points.mean(axis=0)[None], cloud)[0] for body, cloud in bodies.items()
            }
            if min(gaps.values(), default=np.inf) < 2 * CONFIG.trunk_m:
                self._body_votes[label][min(gaps, key=gaps.__getitem__)] += 1
                person = self.identities[self._body_votes[label].most_common(1)[0][0]]
                self.identities[label] = replace(self.identities[label], person=person.id)
        return labels

    def _assign(
        self, kind: Kind, masks: list[Mask], labels: Array, view: View, depth: Floats
    ) -> dict[int, Floats]:
        """Paint the masks into `labels`, and return (n, 3) points of each under its label."""
        clouds = [subsample(view.points(mask, depth), _POINTS) for mask in masks]
        centres = [cloud.mean(axis=0) for cloud in clouds]
        known = [label for label, identity in self.identities.items() if identity.kind == kind]
        while len(known) < len(masks):
            known.append(label := _FIRST_LABEL + len(self.identities))
            self.identities[label] = EntityInfo(f"{kind}-{len(known)}", kind)
            self._last[label] = np.full(3, np.inf), -np.inf
        costs_m = np.empty((len(masks), len(known)))
        for column, (last, seconds) in enumerate(self._last[label] for label in known):
            absence_m = 2 * CONFIG.hand_m * min((view.seconds - seconds) / _MAX_ABSENCE_S, 1)
            costs_m[:, column] = [
                min(float(np.linalg.norm(c - last)), _MAX_JUMP_M) + absence_m for c in centres
            ]
        costs_m *= np.reshape([area_px(mask) for mask in masks], (-1, 1))  # A scrap yields to a whole hand.
        assigned = {}
        for row, column in zip(*linear_sum_assignment(costs_m), strict=True):
            labels[masks[row]] = label = known[column]
            self._last[label], assigned[label] = (centres[row], view.seconds), clouds[row]
        return assigned


def _people(view: View, actors: Actors) -> list[Mask]:
    """Return a mask for each person. An arm across the trunk cuts one into pieces that stand on one spot."""
    people: list[tuple[Floats, Mask]] = []
    for body in actors.bodies:
        spot = view.points(body, actors.depth)[:, :2].mean(axis=0)
        same = [mask for other, mask in people if np.linalg.norm(spot - other) < 2 * CONFIG.trunk_m]
        if same:
            same[0] |= body
        else:
            people.append((spot, body.copy()))
    return [mask for _, mask in people]

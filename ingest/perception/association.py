"""Lasting identities for hands, heads and bodies."""

from collections import Counter, defaultdict

import numpy as np
from scipy.optimize import linear_sum_assignment

from affkg.activity import Kind
from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Array, Floats, Mask, distances, thinned
from affkg.ingest.geometry.view import View
from affkg.ingest.perception.hands import Actors
from affkg.ingest.perception.masks import Identity

FIRST_LABEL = 60000


class ActorAssociation:
    """Gives each body part the label of the nearest one before it. One that comes back takes a free label."""

    def __init__(self) -> None:
        self.identities: dict[int, Identity] = {}
        self._last: dict[int, tuple[Floats, float]] = {}
        """Each label's latest centre, and the time of it."""
        self._owners: dict[int, Counter[int]] = defaultdict(Counter)

    def labelled(self, view: View, actors: Actors) -> Array:
        """Return a label image of the actors."""
        people: list[tuple[Floats, Mask]] = []
        for body in actors.bodies:
            # An arm across the trunk cuts one person into pieces, which stand on the same spot.
            spot = view.points(body, actors.depth)[:, :2].mean(axis=0)
            same = [mask for other, mask in people if np.linalg.norm(spot - other) < 2 * CONFIG.trunk_m]
            if same:
                same[0] |= body
            else:
                people.append((spot, body.copy()))
        labels = np.zeros(view.depth.shape, np.uint16)
        bodies = self._assign("body", [mask for _, mask in people], labels, view, actors.depth)
        parts = self._assign("head", actors.heads, labels, view, actors.depth)
        parts |= self._assign("hand", actors.hands, labels, view, actors.depth)
        for label, points in parts.items():
            gaps = {body: distances(points.mean(axis=0)[None], own)[0] for body, own in bodies.items()}
            if min(gaps.values(), default=np.inf) < 2 * CONFIG.trunk_m:
                self._owners[label][min(gaps, key=gaps.__getitem__)] += 1
                person, who = (
                    self.identities[self._owners[label].most_common(1)[0][0]],
                    self.identities[label],
                )
                self.identities[label] = Identity(who.id, who.kind, person.id)
        return labels

    def _assign(
        self, kind: Kind, masks: list[Mask], labels: Array, view: View, depth: Floats
    ) -> dict[int, Floats]:
        """Paint the masks, and return some points of each under its label."""
        clouds = [thinned(view.points(mask, depth), 300) for mask in masks]
        known = [label for label, who in self.identities.items() if who.kind == kind]
        while len(known) < len(masks):
            known.append(label := FIRST_LABEL + len(self.identities))
            self.identities[label] = Identity(f"{kind}-{len(known)}", kind)
            self._last[label] = np.full(3, np.inf), -np.inf
        costs = np.empty((len(masks), len(known)))
        for column, (centre, seconds) in enumerate(self._last[label] for label in known):
            # In metres. One that has been away is as good as two hands' lengths farther off.
            away = 2 * CONFIG.hand_m * min(view.seconds - seconds, 1)
            costs[:, column] = [
                min(float(np.linalg.norm(own.mean(axis=0) - centre)), 2) + away for own in clouds
            ]
        assigned = {}
        for row, column in zip(*linear_sum_assignment(costs), strict=True):
            labels[masks[row]] = label = known[column]
            self._last[label], assigned[label] = (clouds[row].mean(axis=0), view.seconds), clouds[row]
        return assigned

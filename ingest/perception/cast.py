"""Lasting identities for hands, heads and bodies."""

from collections import Counter
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from affkg.activity import Kind
from affkg.ingest.geometry.arrays import Array, Floats, Mask
from affkg.ingest.geometry.view import View
from affkg.ingest.perception.anatomy import Actor
from affkg.ingest.perception.masks import Identity

FIRST_LABEL = 60000
SHOULDERS_M = 0.38


@dataclass
class _Member:
    label: int
    kind: Kind
    place: Floats
    seen_at: float


class Cast:
    """Gives each body part the label of the nearest one before it. One that comes back takes a free label."""

    def __init__(self) -> None:
        self.identities: dict[int, Identity] = {}
        self._members: list[_Member] = []
        self._owners: dict[int, Counter[int]] = {}

    def paint(self, labels: Array, view: View, actors: list[Actor], depth: Floats) -> None:
        """Write the actors' labels into a label image. A bare arm is labelled only at its hand."""
        people: list[tuple[Floats, Mask]] = []
        person_of = {}
        for actor in (actor for actor in actors if actor.has_trunk):
            # An arm across the trunk cuts one person into pieces, which stand on the same spot.
            spot = view.points(actor.mask, depth)[:, :2].mean(axis=0)
            near = (k for k, (other, _) in enumerate(people) if np.linalg.norm(spot - other) < SHOULDERS_M)
            person_of[actor] = place = next(near, len(people))
            if place == len(people):
                people.append((spot, actor.mask.copy()))
            people[place][1][actor.mask] = True
        bodies = self._assign("body", [mask for _, mask in people], labels, view, depth)
        owners = {actor: bodies[place] for actor, place in person_of.items()}
        heads = [(actor, actor.head) for actor in actors if actor.head is not None]
        hands = [(actor, hand) for actor in actors for hand in actor.hands]
        parts: dict[Kind, list[tuple[Actor, Mask]]] = {"head": heads, "hand": hands}
        for kind, found in parts.items():
            assigned = self._assign(kind, [mask for _, mask in found], labels, view, depth)
            for (actor, _), label in zip(found, assigned, strict=True):
                if actor in owners:
                    votes = self._owners.setdefault(label, Counter())
                    votes[owners[actor]] += 1
                    person = self.identities[votes.most_common(1)[0][0]].id
                    self.identities[label] = Identity(self.identities[label].id, kind, person)

    def _assign(self, kind: Kind, masks: list[Mask], labels: Array, view: View, depth: Floats) -> list[int]:
        places = np.array([view.points(mask, depth).mean(axis=0) for mask in masks]).reshape(-1, 3)
        members = [member for member in self._members if member.kind == kind]
        while len(members) < len(masks):
            label = FIRST_LABEL + len(self._members)
            self.identities[label] = Identity(f"{kind}-{len(members) + 1}", kind)
            members.append(_Member(label, kind, np.full(3, np.inf), -np.inf))
            self._members.append(members[-1])
        costs = np.empty((len(masks), len(members)))
        for column, member in enumerate(members):
            away = min(view.seconds - member.seen_at, 1.0)
            costs[:, column] = np.minimum(np.linalg.norm(places - member.place, axis=1), 2.0) + 0.3 * away
        assigned = []
        for row, column in zip(*linear_sum_assignment(costs), strict=True):
            member = members[column]
            member.place, member.seen_at = places[row], view.seconds
            labels[masks[row]] = member.label
            assigned.append(member.label)
        return assigned

"""Telling those who act in a window of shots from what they handle."""

import numpy as np

from affkg.ingest.geometry.arrays import Floats, Mask, thinned
from affkg.ingest.geometry.regions import grown, opened, pieces
from affkg.ingest.geometry.view import View
from affkg.ingest.perception.actors import entrance, length, loose_pieces
from affkg.ingest.perception.colours import Complexion, likeness, palette
from affkg.ingest.perception.foreground import MOBILE, Shot
from affkg.ingest.perception.proposals import LARGEST_M
from affkg.ingest.perception.relief import LEAST_PIXELS

STILL_S = 0.3
WORN = 0.55
"""What is in a hand is clothing if this share of it has colours that the people wear."""


class Company:
    """The people, arms and robots of a window. `people` has their pixels in a few of its shots."""

    def __init__(self, shots: list[Shot], people: dict[Shot, Mask]) -> None:
        self._shots, self._times = shots, np.array([shot.view.seconds for shot in shots])
        self.people, self.rim = people, entrance([shot.view for shot in shots])
        self.complexion = Complexion(
            np.vstack([shot.view.tone[grown(mask, -1)] for shot, mask in people.items()])
        )

    def acting(self, shot: Shot) -> list[Mask]:
        """Return the pieces of actors in a shot. Each object that is found changes them."""
        parts, depth = loose_pieces(shot)
        return [part for part in parts if self._acts(shot, part, depth)]

    def in_hands(self, shot: Shot, people: Mask) -> list[Mask]:
        """Return the mobile lumps that bare skin is against, and whose colours nobody wears."""
        view = shot.view
        lumps = []
        for lump in pieces(unclaimed(shot, people), view.depth, 2 * LEAST_PIXELS):
            depths = view.depth[lump & (view.depth > 0)]
            if len(depths) < 0.3 * lump.sum() or not grown(lump, -2).any():
                continue
            against = grown(lump, 5) & grown(people, -1) & (np.abs(view.depth - np.median(depths)) < 0.12)
            is_gripped = against.sum() > 8 and self.complexion.skin_share(view.tone[against]) > 0.5
            if is_gripped and length(view, lump & (view.depth > 0), view.depth) < LARGEST_M:
                lumps += [lump] if self.complexion.worn_share(view.tone[lump]) < WORN else []
        return lumps

    def is_limb(self, shot: Shot, mask: Mask, actors: Mask) -> bool:
        """Say whether a mask has the colour of the arm beside it, or is skin that goes on beyond it."""
        tone, skin = shot.view.tone, self.complexion
        arm = grown(actors, -1) & grown(mask, 12)
        if np.count_nonzero(arm) > 20 and likeness(palette(tone[arm]), palette(tone[mask])) > 0.7:
            return True
        beyond = grown(mask, 4) & ~grown(mask, 2) & ((shot.state == MOBILE) | (shot.view.depth == 0))
        goes_on = np.count_nonzero(skin.is_skin(tone[beyond])) >= 10
        return bool(skin.is_known and goes_on and skin.skin_share(tone[mask]) > 0.7)

    def _acts(self, shot: Shot, piece: Mask, depth: Floats) -> bool:
        """Say whether a mobile piece reaches in or moves, as opposed to having been put down."""
        if (piece & (self.rim | shot.view.blind)).any() or length(shot.view, piece, depth) > LARGEST_M:
            return True
        points = thinned(shot.view.points(piece, depth), 200)
        if self._is_someone(shot.view, piece, points):
            return True
        near = np.searchsorted(self._times, shot.view.seconds + np.array([-STILL_S, STILL_S]))
        others = {self._shots[min(place, len(self._shots) - 1)] for place in near} - {shot}
        return bool(others) and not any(shows(other.view, points).mean() > 0.7 for other in others)

    def _is_someone(self, view: View, mask: Mask, points: Floats) -> bool:
        """Say whether a mask is skin where a person was seen: a hand that keeps still."""
        return self.complexion.skin_share(view.tone[mask]) > 0.5 and any(
            len(points) and shows(shot.view, points, grown(people, 2)).mean() > 0.7
            for shot, people in self.people.items()
        )


def unclaimed(shot: Shot, people: Mask) -> Mask:
    """Return what is mobile, and neither a known object nor a person."""
    return opened((shot.state == MOBILE) & ~grown(shot.owner > 0, 2) & ~grown(people, 1))


def shows(view: View, points: Floats, within: Mask | None = None, slack: float = 1.5) -> Mask:
    """Return for each world point whether a view has it too, or has no reading there."""
    inside, pixels = view.pixels(points)
    depth, ahead = view.depth[pixels], view.project(points)[:, 2]
    same = (depth == 0) | (
        np.abs(depth - ahead) < slack * view.tolerance(float(np.median(ahead)) if len(ahead) else 0)
    )
    return np.asarray(inside & same & (True if within is None else within[pixels]))

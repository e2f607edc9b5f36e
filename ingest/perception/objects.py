"""The objects of a recording: where to search for new ones, and which of them are known already."""

from dataclasses import dataclass, field, replace

import numpy as np

from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Array, Floats, Mask, thinned
from affkg.ingest.geometry.regions import grown, joined, opened
from affkg.ingest.geometry.surfaces import Surface
from affkg.ingest.networks.body_parts import HAND
from affkg.ingest.networks.sam import Prediction
from affkg.ingest.perception.detector import Detector
from affkg.ingest.perception.hands import find_actors
from affkg.ingest.perception.masks import Identity, unused_id
from affkg.ingest.perception.observations import Observation
from affkg.ingest.perception.parts import is_part
from affkg.ingest.perception.tracker import TrackState, follow, start
from affkg.ingest.perception.verification import staying, verdict


@dataclass(eq=False)
class ObjectTrack:
    """One entity that SAM follows."""

    identity: Identity
    state: TrackState | None = None
    """As of the latest keyframe."""
    is_limb: bool = False
    """Whether it is a piece of an arm that the body-part network missed."""
    pixels: list[Array] = field(default_factory=list)
    """Its flat indices in each keyframe of the window."""

    def follow_on(self, keyframes: list[Observation]) -> None:
        """Add its pixels in some further keyframes."""
        for self.state, pixels in follow(self.state, keyframes) if self.state else ():
            self.pixels.append(pixels)

    def follow_back(self, state: TrackState, keyframes: list[Observation]) -> None:
        """Start with its pixels in the keyframes before the one that a state is of."""
        self.pixels = [pixels for _, pixels in follow(state, keyframes[::-1])][::-1]


def label_image(tracks: list[ObjectTrack], place: int, shape: tuple[int, ...]) -> Array:
    """Return one keyframe's labels, which count the tracks from 1. Of two masks, the smaller takes a pixel."""
    labels = np.zeros(shape, np.uint16)
    for label, track in sorted(enumerate(tracks, 1), key=lambda pair: (not pair[1].is_limb, -len(pair[1].pixels[place]))):
        labels.flat[track.pixels[place]] = label
    return labels


def limb_labels(tracks: list[ObjectTrack]) -> list[int]:
    """Return the labels that are no objects."""
    return [label for label, track in enumerate(tracks, 1) if track.is_limb]


class Search:
    """Adds the objects of one window that are not among `tracks`, which have been followed through it."""

    def __init__(self, tracks: list[ObjectTrack], keyframes: list[Observation], surfaces: list[Surface]) -> None:
        self._tracks, self._keyframes, self._surfaces = tracks, keyframes, surfaces
        self._split: set[tuple[ObjectTrack, ObjectTrack]] = set()
        actors = [thinned(seen.view.points(seen.reaching), 10) for seen in keyframes]
        self._visits = thinned(np.vstack(actors), 300)

    def run(self) -> None:
        """Search all of the quietest frame from each viewpoint, and then what is left unexplained."""
        searched: list[Floats] = []
        crowding = [np.count_nonzero(seen.parts) + 4 * np.count_nonzero(seen.parts == HAND) for seen in self._keyframes]
        for place in np.argsort(np.array(crowding) // (self._keyframes[0].parts.size // 100), kind="stable").tolist():
            pose = self._keyframes[place].view.pose
            if all(np.abs(pose - other).max() > CONFIG.new_viewpoint for other in searched):
                searched.append(pose)
                self._search(place)
        seconds = np.array([seen.view.seconds for seen in self._keyframes])
        leads = {place: self._unexplained(place) for place in range(len(seconds))}
        for _ in range(2 + int(np.ptp(seconds) / CONFIG.search_s)):
            for place, (lead, _) in leads.items():
                lead &= ~grown(self._known(place), 2)
            place = max(leads, key=lambda place: leads[place][1][leads[place][0]].sum())
            among = opened(leads[place][0])
            if np.count_nonzero(among) < CONFIG.least_object_px:
                break
            self._search(place, among)
            for lead, _ in leads.values():
                lead &= ~grown(among, CONFIG.fringe_px)
        self._join_parts()

    def _join_parts(self) -> None:
        objects = [track for track in self._tracks if not track.is_limb]
        for part in (own for own in objects if staying(own.pixels) < 0.5):
            for whole in (own for own in objects if own is not part and not own.identity.whole):
                if is_part(part.pixels, whole.pixels, self._keyframes, (part, whole) in self._split):
                    part.identity = replace(part.identity, whole=whole.identity.id)

    def _known(self, place: int) -> Mask:
        return label_image(self._tracks, place, self._keyframes[place].parts.shape) > 0

    def _actors(self, place: int, known: Mask) -> Mask:
        seen = self._keyframes[place]
        limbs = np.isin(label_image(self._tracks, place, known.shape), limb_labels(self._tracks))
        return np.asarray(find_actors(seen, known & ~limbs, limbs).limbs | (seen.parts > 0))

    def _unexplained(self, place: int) -> tuple[Mask, Array]:
        """Return what changes or is at a hand and is no entity, and how telling each pixel of that is."""
        seen, known = self._keyframes[place], self._known(place)
        actors, changed = grown(self._actors(place, known), 2), seen.mobile | seen.recoloured
        lead = opened((changed | (seen.at_hand & ~seen.ground)) & ~actors & ~grown(known, 2))
        # What no actor meets shows whole.
        return lead, lead * (1 + 4 * changed + 16 * (changed & ~joined(lead, grown(actors, 1)))).astype(np.uint8)

    def _search(self, place: int, among: Mask | None = None) -> None:
        seen, known = self._keyframes[place], self._known(place)
        detector = Detector(seen, self._surfaces, self._actors(place, known), known)
        for found in detector.detect(self._visits, among):
            whole, stands_at = found.prediction, place if found.stands else None
            if found.mover:
                rest = self._tracked(place, whole.within(~grown(found.mover.mask, 1)))
                piece = self._tracked(place, found.mover.prediction)
                # What moves separately is separate.
                if staying(piece.pixels) < 0.5 < CONFIG.rigid < staying(rest.pixels):
                    self._add(rest, stands_at)
                    self._add(piece, stands_at)
                    self._split.add((piece, rest))
                    continue
            self._add(self._tracked(place, whole), stands_at)

    def _tracked(self, place: int, found: Prediction) -> ObjectTrack:
        state = start(self._keyframes[place], found)
        track = ObjectTrack(Identity("", "object"), state)
        track.follow_back(state, self._keyframes[:place])
        track.follow_on(self._keyframes[place:])
        return track

    def _add(self, track: ObjectTrack, stands_at: int | None) -> None:
        same = max(self._tracks, key=lambda old: _sameness(old, track), default=None)
        if same and _sameness(same, track) > 0:
            same.state = same.state if len(same.pixels[-1]) > len(track.pixels[-1]) / 2 else track.state
            same.pixels = [a if len(a) > len(b) / 2 else b for a, b in zip(same.pixels, track.pixels, strict=True)]
        elif kind := verdict(track.pixels, self._keyframes, self._known, stands_at):
            track.is_limb = kind == "limb"
            if not track.is_limb:
                track.identity = Identity(unused_id("object", (own.identity for own in self._tracks)), "object")
            self._tracks.append(track)


def _sameness(old: ObjectTrack, new: ObjectTrack) -> float:
    """Return above 0 if two tracks are one object: they coincide, or look alike and never show apart."""
    both = [(a, b) for a, b in zip(old.pixels, new.pixels, strict=True) if len(a) and len(b)]
    shared = np.array([2 * len(np.intersect1d(a, b, assume_unique=True)) / (len(a) + len(b)) for a, b in both])
    if np.count_nonzero(shared > 0.7) > np.count_nonzero(shared < 0.1):
        return 1.0
    if len(both) > len(old.pixels) / 10 or not (old.state and new.state):
        return 0.0
    is_as_long = 1 / 2 < old.state.length_m / new.state.length_m < 2
    return is_as_long * float(old.state.look @ new.state.look - CONFIG.same_look)

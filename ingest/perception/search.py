"""Where to search a window of frames for new objects, and which of them are known already."""

from dataclasses import replace
from itertools import permutations

import numpy as np

from affkg.ingest.config import CONFIG
from affkg.ingest.geometry.arrays import Array, Floats, Mask, thinned
from affkg.ingest.geometry.regions import area_px, grown, joined, opened, overlap, painted, share
from affkg.ingest.geometry.shapes import area_m2
from affkg.ingest.geometry.surfaces import Surface
from affkg.ingest.geometry.view import repainting
from affkg.ingest.networks.body_parts import HAND, HEAD
from affkg.ingest.networks.sam import Prediction
from affkg.ingest.perception.detector import Detector
from affkg.ingest.perception.hands import find_actors
from affkg.ingest.perception.masks import Identity, unused_id
from affkg.ingest.perception.objects import LIMB, ObjectTrack, label_image
from affkg.ingest.perception.observations import Observation
from affkg.ingest.perception.parts import is_part, is_piece, moves_against
from affkg.ingest.perception.selection import Candidate
from affkg.ingest.perception.tracker import start, stays
from affkg.ingest.perception.verification import verdict


class Search:
    """Adds the objects of one window that are not among `tracks`, which have been followed through it."""

    def __init__(
        self, tracks: list[ObjectTrack], keyframes: list[Observation], surfaces: list[Surface]
    ) -> None:
        self._tracks, self._keyframes, self._surfaces = tracks, keyframes, surfaces
        self._visits = thinned(
            np.vstack([thinned(seen.view.points(seen.reaching), 10) for seen in keyframes]), 300
        )
        self._found: dict[ObjectTrack, Candidate] = {}
        """The new tracks, also those that are nothing by themselves."""
        self._split: set[tuple[ObjectTrack, ObjectTrack]] = set()

    def run(self) -> None:
        """Search all of the quietest frame from each viewpoint, and then what is left unexplained."""
        searched: list[Floats] = []
        crowding = np.array(
            [np.mean(seen.parts > 0) + 4 * np.mean(seen.parts == HAND) for seen in self._keyframes]
        )
        readings = np.array([np.count_nonzero(seen.view.depth) for seen in self._keyframes])
        crowding[readings < readings.max() / 2] = np.inf
        for place in np.argsort(crowding > 2 * crowding.min() + 0.01, kind="stable").tolist():
            pose = self._keyframes[place].view.pose
            if all(np.abs(pose - other).max() > CONFIG.new_viewpoint for other in searched):
                searched.append(pose)
                self._search(place)
        leads = [self._unexplained(place) for place in range(len(self._keyframes))]
        duration = self._keyframes[-1].view.seconds - self._keyframes[0].view.seconds
        for _ in range(2 + int(duration / CONFIG.search_s)):
            place = int(np.argmax([lead.sum() for lead in leads]))
            among, count = opened(leads[place] > 0), len(self._tracks)
            if area_px(among) < CONFIG.min_object_px:
                break
            self._search(place, among)
            untried = ~grown(among & ~grown(self._known(place), CONFIG.fringe_px), CONFIG.fringe_px)
            for other, lead in enumerate(leads):
                lead *= untried & ~grown(self._known(other), 2) if len(self._tracks) > count else untried
        self._name()
        self._link_parts()

    def _known(self, place: int) -> Mask:
        return label_image(self._tracks, place, self._keyframes[place].parts.shape) > 0

    def _actors(self, place: int) -> Mask:
        seen = self._keyframes[place]
        labels = label_image(self._tracks, place, seen.parts.shape)
        return np.asarray(
            find_actors(seen, (labels > 0) & (labels != LIMB), labels == LIMB).limbs | (seen.parts > 0)
        )

    def _unexplained(self, place: int) -> Array:
        """Return how telling each pixel is that changes or is at a hand, and is no entity."""
        seen = self._keyframes[place]
        actors, changed = grown(self._actors(place), 2), seen.changed
        held = seen.held | (seen.at_hand & ~seen.ground)
        lead = opened((changed | held) & ~actors & ~grown(self._known(place), 2))
        shows_whole = changed & ~joined(lead, grown(actors, 1))
        return np.asarray(lead * (1 + 4 * changed + 16 * (shows_whole | seen.things)), np.uint8)

    def _search(self, place: int, among: Mask | None = None) -> None:
        seen, actors = self._keyframes[place], self._actors(place)
        people = joined(seen.reaching, seen.parts == HEAD) | (seen.parts > 0)
        detector = Detector(seen, self._surfaces, actors, self._known(place))
        for found in detector.detect(self._visits, among):
            tracks, near = [], grown(found.mask, CONFIG.fringe_px)
            is_small = area_m2(seen.view, found.mask) < CONFIG.min_held_m2
            is_worn = (near & people).any() and not (found.stands or (near & (seen.parts == HAND)).any())
            is_doubtful = is_worn or (among is not None and is_small and (near & actors).any())
            if is_doubtful and share(seen.things, found.mask) < 0.5:
                continue  # What is worn, or as small as a fingertip, must show by itself in another frame.
            if any(overlap(painted(own.pixels[place], near.shape), found.mask) > 0.7 for own in self._found):
                continue  # It has been followed from another frame.
            found = found.without(found.mask & ~seen.without_hands(found.mask))
            for own in (own for own in self._tracks if own in self._found and self._found[own].is_distinct):
                found = found.without(painted(own.pixels[place], near.shape))
            if among is not None and is_small:
                found = replace(found, stands=False)  # What stands all along was found in the quiet frame.
            if found.area < CONFIG.min_object_px:
                continue
            is_one = (
                found.likeness > CONFIG.whole_point_agreement and found.mover and found.mover.is_freestanding
            )
            if (
                found.mover
                and not is_one
                and stays(seen.view, found.mask & ~found.mover.mask, self._keyframes)
            ):
                piece = self._tracked(place, found.mover.prediction)
                rest = self._tracked(place, found.prediction.within(~grown(found.mover.mask, 1)))
                if moves_against(
                    piece.pixels, rest.pixels, self._keyframes
                ):  # What moves separately is separate.
                    tracks = [rest, piece]
                    self._split |= set() if found.mover.is_freestanding else {(piece, rest)}
            for track in tracks or [self._tracked(place, found.prediction)]:
                self._add(track, found, place)

    def _tracked(self, place: int, found: Prediction) -> ObjectTrack:
        state = start(self._keyframes[place], found)
        track = ObjectTrack(state=state)
        track.follow_back(state, self._keyframes[:place])
        track.follow_on(self._keyframes[place:])
        return track

    def _add(self, track: ObjectTrack, found: Candidate, place: int) -> None:
        same = max(self._tracks, key=lambda old: _sameness(old, track), default=None)
        if same and _sameness(same, track) > 0:
            same.state = same.state if len(same.pixels[-1]) > len(track.pixels[-1]) / 2 else track.state
            same.pixels = [
                a if len(a) > len(b) / 2 else b for a, b in zip(same.pixels, track.pixels, strict=True)
            ]
            return
        self._found[track] = found
        if kind := verdict(track.pixels, self._keyframes, self._known, place if found.stands else None):
            track.label = (
                LIMB if kind == "limb" else 1 + max((own.label % LIMB for own in self._tracks), default=0)
            )
            self._tracks.append(track)

    def _name(self) -> None:
        """Give each new object an identity: that of a larger one, if it is only a piece of that."""
        for track in sorted(self._found, key=lambda own: -sum(map(len, own.pixels))):
            found, named = self._found[track], [own for own in self._tracks if own.identity]
            is_freestanding = track.label > 0 and found.is_freestanding
            wholes = (
                own for own in named if is_piece(track.pixels, own.pixels, self._keyframes, is_freestanding)
            )
            is_reflection = not track.label and found.is_ground
            if (
                track.label != LIMB
                and not (found.is_separate or is_reflection)
                and (whole := next(wholes, None))
            ):
                self._tracks += [] if track.label else [track]
                track.identity, track.label = whole.identity, whole.label
            elif 0 < track.label < LIMB:
                track.identity = Identity(
                    unused_id("object", (own.identity for own in named if own.identity)), "object"
                )

    def _link_parts(self) -> None:
        for part, whole in permutations(self._tracks, 2):
            if not (part.identity and whole.identity) or part.label == whole.label or whole.identity.part_of:
                continue
            is_new, was_one = part in self._found or whole in self._found, (part, whole) in self._split
            if is_new and is_part(part.pixels, whole.pixels, self._keyframes, was_one):
                identity = replace(part.identity, part_of=whole.identity.id)
                for own in self._tracks:
                    own.identity = identity if own.label == part.label else own.identity


def _sameness(old: ObjectTrack, new: ObjectTrack) -> float:
    """Return above 0 if two tracks are one object: they coincide, or look alike and never show apart."""
    both = [(a, b) for a, b in zip(old.pixels, new.pixels, strict=True) if len(a) and len(b)]
    shared = np.array(
        [2 * len(np.intersect1d(a, b, assume_unique=True)) / (len(a) + len(b)) for a, b in both]
    )
    if np.count_nonzero(shared > 0.7) > np.count_nonzero(shared < 0.1):
        return 1.0
    if len(both) > len(old.pixels) / 10 or not (old.state and new.state):
        return 0.0
    one, other = old.state.first, new.state.first
    if not one.length_m / 2 < other.length_m < 2 * one.length_m:
        return 0.0
    is_alike = repainting(one.tone, other.tone) < CONFIG.color_change
    return float(one.look @ other.look - (CONFIG.similar_appearance if is_alike else CONFIG.same_appearance))

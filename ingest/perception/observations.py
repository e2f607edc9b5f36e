"""What is known of each frame before any object is: the surfaces, what moves, and the body parts."""

from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np

from affkg.ingest.config import CONFIG
from affkg.ingest.frames import Camera, Frame
from affkg.ingest.geometry.arrays import Array, Floats, Mask
from affkg.ingest.geometry.planes import find_planes, normals, steadied, upward
from affkg.ingest.geometry.regions import (
    area_px,
    bounds,
    grown,
    joined,
    nearest_around,
    opened,
    pieces,
    share,
)
from affkg.ingest.geometry.room import Room
from affkg.ingest.geometry.surfaces import clearance
from affkg.ingest.geometry.view import View
from affkg.ingest.networks import Networks
from affkg.ingest.networks.body_parts import (
    ACTOR,
    BODY,
    CELLS,
    HAND,
    HEAD,
    THING,
    BodyParts,
    classify,
    in_patches,
)
from affkg.ingest.networks.sam import Embedding
from affkg.ingest.networks.weights import DINO_PATCH
from affkg.ingest.perception.flow import Warp, changes, warps
from affkg.ingest.perception.foreground import Reference, entrance, foreground
from affkg.ingest.sampling import mapped, spaced


@dataclass(frozen=True, eq=False)
class Observation:
    """One analysed frame, turned upright. All images are at the working size."""

    view: View
    warp: Warp | None
    """From the keyframe before it. A keyframe has none."""
    ground: Mask
    """On a surface."""
    mobile: Mask
    """In space that is empty at another time."""
    recoloured: Mask
    """Of another colour at another time, with nothing in front of it."""
    parts: Array
    """The actors' classes of `networks.body_parts`, and 0 elsewhere."""
    things: Mask
    """Where that network sees something that a hand could take up."""
    rim: Mask
    networks: Networks

    @cached_property
    def embedding(self) -> Embedding:
        """SAM's of the whole picture, which takes prompts in pixels of the working size."""
        features = self.networks.sam.encode(self.view.sharpest).features
        return Embedding(features, self.view.camera.width, self.view.camera.height)

    @cached_property
    def changed(self) -> Mask:
        """What moves or is recoloured."""
        return self.mobile | self.recoloured

    @cached_property
    def reaching(self) -> Mask:
        """The actors, and what moves and is joined to one or to the picture's edge."""
        return joined(grown(self.mobile | (self.parts > 0), 1), self.rim | (self.parts > 0))

    @cached_property
    def at_hand(self) -> Mask:
        """The pixels beside a hand and about as far away. A thing or a hand may give no depth."""
        hands, depth, close = self.parts == HAND, self.view.depth, 2 * CONFIG.fringe_px
        unmeasured = grown(hands, close) & ((depth == 0) | ~grown(hands & (depth > 0), close))
        square = np.ones((2 * close + 1,) * 2, np.uint8)
        nearest, farthest = (
            nearest_around(depth, hands & (depth > 0), len(square)),
            cv2.dilate(depth * hands, square),
        )
        on_hand = (depth > nearest - CONFIG.hand_m / 2) & (depth < farthest + CONFIG.hand_m)
        # An unfamiliar robot arm looks like a thing too. It comes from outside, and no other arm holds it.
        arms = joined(grown(self.parts > 0, CONFIG.fringe_px), self.rim | (self.parts == HEAD))
        robots = joined(self.things, self.rim) & ~joined(self.things, grown(arms, CONFIG.fringe_px))
        return np.asarray((on_hand | (self.things & unmeasured)) & ~hands & ~robots)

    @cached_property
    def held(self) -> Mask:
        """The things that are at a hand."""
        return joined(self.things & (self.parts == 0), self.at_hand)

    def without_hands(self, mask: Mask) -> Mask:
        """Return an object's mask less the hands that SAM took in. One that passes for a hand stays whole."""
        rest = mask & ~opened(self.parts == HAND, CONFIG.fringe_px)
        return rest if share(rest, mask) > 1 / 3 else mask


class Observer:
    """Observes a recording, a window of frames at a time. `up` is in the first frame's optical frame."""

    def __init__(self, camera: Camera, networks: Networks, up: tuple[float, float, float] | None) -> None:
        self.room, self._networks, self._up = Room(camera, self._gravity), networks, up
        self.turns = 0
        """The quarter turns, as `np.rot90` counts them, that make the picture upright."""
        self._earlier: list[Reference] = []

    def windows(
        self, frames: Iterable[Frame], wanted: Container[int] = ()
    ) -> Iterator[list[tuple[View, Observation]]]:
        """Yield each window's views as recorded, with their observations. It is emptied when done with.

        The frames whose indices are `wanted` become keyframes.
        """
        for views in self.room.windows(frames):
            upright = [view.turned(self.turns) for view in views]
            window = list(zip(views, self._observe(upright, wanted), strict=True))
            yield window
            window.clear()

    def glance(self, frame: Frame) -> Observation:
        """Return a frame of another time, of which nothing is known but its picture."""
        view = self.room.view(frame).turned(self.turns)
        nothing = np.zeros(view.depth.shape, np.bool_)
        return Observation(view, None, nothing, nothing, nothing, nothing, nothing, nothing, self._networks)

    def _observe(self, views: list[View], wanted: Container[int]) -> list[Observation]:
        flows = dict(zip(views, warps(views, wanted), strict=True))
        chances = dict(self._chances([view for view in views if flows[view] is None]))
        references = self._earlier + [
            Reference.of(view, grown(_actor_chance(_enlarged(chances[view], view)) > 0.5, CONFIG.fringe_px))
            for view in spaced(list(chances), CONFIG.reference_views)
        ]
        self._earlier, rim = spaced(references, CONFIG.reference_views // 2), entrance(references)

        def compared(view: View) -> tuple[Mask, Mask, Mask]:
            ground = clearance(view, view.cloud(), self.room.surfaces) == 0
            mobile, recoloured = foreground(view, references)
            return ground, mobile & ~ground, recoloured

        observations: list[Observation] = []
        key: tuple[Array, ...] = ()
        for view, (ground, mobile, recoloured) in zip(views, mapped(compared, views), strict=True):
            if warp := flows[view]:
                parts, things = warp(key[0]) * ~ground, warp(key[1])
            else:
                own = _enlarged(chances[view], view)
                things = own[..., THING] > 0.5
                parts = _believed(own, view, things, ground, mobile, rim)
                key = parts, things
            observations.append(
                Observation(view, warp, ground, mobile, recoloured, parts, things, rim, self._networks)
            )
        return observations

    def _classify(self, view: View) -> BodyParts:
        return classify(self._networks.patches(in_patches(view.sharpest)))

    def _chances(self, keyframes: list[View]) -> Iterator[tuple[View, Floats]]:
        """Classify each keyframe. The network sees only what has changed, and now and then all."""
        chances: Floats = np.empty(0)
        for place, view in enumerate(keyframes):
            if place % CONFIG.refresh_keyframes == 0:
                chances = self._classify(view).chances
            elif (changed := changes(view, keyframes[place - 1])).any():
                shape, chances = chances.shape[1::-1], chances.copy()
                changed = cv2.resize(changed.astype(np.float32), shape, interpolation=cv2.INTER_AREA) > 0
                pixels, cells = _window(changed)
                fresh = classify(self._networks.patches(in_patches(view.sharpest)[pixels])).chances
                # The window's edge lacks context, and there the old answer still holds.
                np.copyto(chances[cells], fresh, where=grown(changed, 2 * CELLS)[cells][..., None])
            yield view, chances

    def _gravity(self, views: list[View]) -> Floats:
        """Take the recording's own word for it, or else the network's for the roll and the planes'."""
        if self._up:
            facing, known = normals(views[0])
            up = steadied(np.array(self._up), find_planes(views[0], views[0].cloud(), facing, known, 10))
            self.turns = _quarter_turns(up)
            return up
        # Asking in all four turns cancels the network's liking for upright pictures.
        rolled = [views[turns % len(views)].turned(turns) for turns in range(4)]
        answers = {view: self._classify(view) for view in rolled}
        self.turns = _quarter_turns(
            np.mean([view.pose[:3, :3] @ answers[view].up for view in rolled], axis=0)
        )
        chests = np.vstack([_chest_normals(view, answers[view]) for view in rolled]).sum(axis=0)
        chest = chests / np.linalg.norm(chests) if chests.any() else None
        ups = np.array([upward(view, self.turns, chest) for view in views])
        return np.asarray(ups[(ups @ ups.T).sum(axis=1).argmax()])


def _chest_normals(view: View, answer: BodyParts) -> Floats:
    """Return (n, 3) normals from the middle of whoever is thicker than an arm."""
    people = _actor_chance(_enlarged(answer.chances, view)) > 0.5
    inset = cv2.distanceTransform(people.view(np.uint8), cv2.DIST_L2, 3) * view.depth / view.camera.fx
    facing, known = normals(view)
    return np.asarray(facing[known & (inset > CONFIG.trunk_m / 2)])


def _quarter_turns(up: Floats) -> int:
    """Return the turns that bring `up` to the top of the picture; none for a camera that looks down."""
    x, y, _ = up
    return int(np.argmax([CONFIG.upright_prior - y, x, y, -x])) if np.hypot(x, y) > 0.25 else 0


def _window(cells: Mask) -> tuple[tuple[slice, ...], tuple[slice, ...]]:
    """Return the pixels and the cells of the patches around some cells.

    Its sides are whole fours of patches, since few distinct sizes let the runtime reuse its kernels.
    """
    (x0, y0, x1, y1), grid = np.divide(bounds(cells), CELLS), np.floor_divide(cells.shape, CELLS)
    size = np.minimum(4 * np.ceil((np.array([y1 - y0, x1 - x0]) + 2 * CONFIG.context_patches) / 4), grid)
    first = np.rint((np.array([y0 + y1, x0 + x1]) - size) / 2).clip(0, grid - size)
    ends = np.c_[first, first + size].astype(int)
    return tuple(slice(*end) for end in DINO_PATCH * ends), tuple(slice(*end) for end in CELLS * ends)


def _enlarged(chances: Floats, view: View) -> Floats:
    return np.asarray(cv2.resize(chances, (view.camera.width, view.camera.height)))


def _actor_chance(chances: Floats) -> Floats:
    return np.asarray(chances[..., ACTOR].sum(axis=2))


def _believed(chances: Floats, view: View, things: Mask, ground: Mask, mobile: Mask, rim: Mask) -> Array:
    """Return the class of each pixel, without the body parts that neither move nor reach in from outside."""
    chance, sure = _actor_chance(chances), chances[..., HAND] > CONFIG.sure_hand_probability
    at_hand = grown(joined(chances[..., HAND] > 0.5, sure), CONFIG.fringe_px)
    likely = (chance > np.where(mobile | at_hand, 0.5, CONFIG.static_actor_probability)) & ~ground
    actors, trunks, classes = (
        np.zeros_like(likely),
        np.zeros_like(likely),
        BODY + chances[..., ACTOR].argmax(axis=2),
    )
    for piece in pieces(likely, view.depth, CONFIG.min_object_px // 2):
        pixel_m2 = view.pitch(piece) ** 2
        if (
            area_px(piece) * pixel_m2 > 2 * CONFIG.trunk_m**2
            or (piece & sure).sum() * pixel_m2 > CONFIG.min_hand_m2
        ):
            trunks |= piece
        grips = (piece & sure).any() and (grown(piece, CONFIG.fringe_px) & things).any()
        if grips or share(mobile, piece) > 0.2 or (piece & (rim | trunks)).any():
            actors |= piece
    # A hand is on an arm, which comes from a trunk or from outside the picture.
    actors &= joined(grown(actors | mobile | things, 2), rim | trunks)
    hands = actors & (classes == HAND)
    classes[hands & ~joined(hands, sure)] = BODY
    return np.asarray(classes * actors, np.uint8)

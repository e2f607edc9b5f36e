"""From frames to observations, a window at a time."""

from collections.abc import Container, Iterable, Iterator

import cv2
import numpy as np

from affkg.ingest.config import CONFIG
from affkg.ingest.frames import Frame
from affkg.ingest.geometry.arrays import Array, Floats, Mask
from affkg.ingest.geometry.planes import estimate_up, find_planes, normals, refine_up
from affkg.ingest.geometry.regions import (
    dilate,
)
from affkg.ingest.geometry.room import WorldMapper
from affkg.ingest.geometry.surfaces import clearance
from affkg.ingest.geometry.view import STEEP_SINE, View
from affkg.ingest.networks import Networks
from affkg.ingest.networks.body_parts import (
    PATCHES,
    THING,
    BodyParts,
)
from affkg.ingest.perception.flow import warps
from affkg.ingest.perception.foreground import ReferenceView, find_foreground, sensor_border
from affkg.ingest.perception.observations import Observation
from affkg.ingest.perception.part_segmentation import (
    actor_mask,
    classified,
    classify_keyframes,
    enlarged,
    plausible_parts,
)
from affkg.ingest.recordings import Playback
from affkg.ingest.sampling import evenly_spaced, threaded_map, working_camera
from affkg.ingest.timeline import FrameClock

_PLANES = 10
"""The most planes that steady a recording's own direction of gravity."""


class Observer:
    """Observes one recording at the working size."""

    def __init__(self, recording: Playback, networks: Networks) -> None:
        self.room = WorldMapper(working_camera(recording.camera), self._gravity)
        self.turns = 0
        """The quarter turns, as `np.rot90` counts them, that make the picture upright."""
        self.patches = PATCHES
        """Into about so many the body-part network cuts a picture."""
        self._recording, self._networks, self._up = recording, networks, recording.up
        self._earlier: list[ReferenceView] = []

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

    def observe_alone(self, frame: Frame) -> Observation:
        """Return a frame of another window, with empty masks: nothing is known of it but its picture."""
        view = self.room.view(frame).turned(self.turns)
        empty, running_s = np.zeros(view.depth.shape, np.bool_), self._running_s()[frame.index]
        return Observation(view, running_s, None, empty, empty, empty, empty, empty, empty, self._networks)

    def _running_s(self) -> Floats:
        """Return each frame's time without the pauses. A live recording gains frames between windows."""
        return FrameClock(self._recording.times_ns).running_s

    def _observe(self, views: list[View], wanted: Container[int]) -> list[Observation]:
        flows = dict(zip(views, warps(views, wanted), strict=True))
        probabilities = dict(
            classify_keyframes([view for view in views if flows[view] is None], self._networks, self.patches)
        )
        references = self._earlier + [
            ReferenceView.of(view, dilate(actor_mask(probabilities[view], view), CONFIG.fringe_px))
            for view in evenly_spaced(list(probabilities), CONFIG.reference_views)
        ]
        self._earlier, border = (
            evenly_spaced(references, CONFIG.reference_views // 2),
            sensor_border(references),
        )

        def compared(view: View) -> tuple[Mask, Mask, Mask]:
            ground = clearance(view, view.cloud(), self.room.surfaces) == 0
            foreground, recoloured = find_foreground(view, references)
            return ground, foreground & ~ground, recoloured

        observations: list[Observation] = []
        key_images: tuple[Array, ...] = ()
        running_s = self._running_s()
        for view, (ground, foreground, recoloured) in zip(views, threaded_map(compared, views), strict=True):
            if warp := flows[view]:
                parts, things = warp(key_images[0]) * ~ground, warp(key_images[1])
            else:
                by_pixel = enlarged(probabilities[view], view)
                things = by_pixel[..., THING] > 0.5
                parts = plausible_parts(by_pixel, view, things, ground, foreground, border)
                key_images = parts, things
            images = ground, foreground, recoloured, parts, things, border
            observations.append(Observation(view, running_s[view.frame.index], warp, *images, self._networks))
        return observations

    def _gravity(self, views: list[View]) -> Floats:
        """Return the unit vector up in the first view's optical frame, and set `turns`.

        It is the recording's own, or else the network's for the roll and the planes' for the rest.
        """
        if self._up:
            facing, known = normals(views[0])
            up = refine_up(
                np.array(self._up), find_planes(views[0], views[0].cloud(), facing, known, _PLANES)
            )
            self.turns = _quarter_turns(up)
            return up
        # Asking in all four turns cancels the network's liking for upright pictures.
        rolled = [views[turns % len(views)].turned(turns) for turns in range(4)]
        answers = {view: classified(view, self._networks, self.patches) for view in rolled}
        self.turns = _quarter_turns(
            np.mean([view.pose[:3, :3] @ answers[view].up for view in rolled], axis=0)
        )
        chests = np.vstack([_chest_normals(view, answers[view]) for view in rolled]).sum(axis=0)
        chest = chests / np.linalg.norm(chests) if chests.any() else None
        ups = np.array([estimate_up(view, self.turns, chest) for view in views])
        return np.asarray(ups[(ups @ ups.T).sum(axis=1).argmax()])


def _chest_normals(view: View, answer: BodyParts) -> Floats:
    """Return (n, 3) normals from the middle of whoever is thicker than an arm."""
    people = actor_mask(answer.chances, view)
    inset_m = cv2.distanceTransform(people.view(np.uint8), cv2.DIST_L2, 3) * view.depth / view.camera.fx
    facing, known = normals(view)
    return np.asarray(facing[known & (inset_m > CONFIG.trunk_m / 2)])


def _quarter_turns(up: Floats) -> int:
    """Return the turns that bring `up` to the top of the picture; none for a camera that looks down."""
    x, y, _ = up
    return int(np.argmax([CONFIG.upright_prior - y, x, y, -x])) if np.hypot(x, y) > STEEP_SINE else 0

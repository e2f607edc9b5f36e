"""How well one frame shows an object, and the little that is kept of the frame that shows it best."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from affkg.ingest.frames import Frame
from affkg.ingest.geometry.arrays import Array, Floats, Mask
from affkg.ingest.geometry.regions import bounds, grown, share
from affkg.ingest.geometry.view import View

_MARGIN = 4
_LEAST_PIXELS = 12
_BEHIND_M = 0.015


@dataclass(frozen=True)
class Sighting:
    """An object in a window of one frame."""

    frame: int
    window: tuple[slice, slice]
    within: tuple[int, ...]
    """The height and width of the image that the window is of."""
    mask: Mask
    """Its pixels in the window, less any that border on a person."""
    visibility: float
    """The share of its outline at which no person, nearer object or edge of the picture may hide more."""

    @property
    def worth(self) -> float:
        return np.count_nonzero(self.mask) * (0.05 + self.visibility**3)

    def part_of(self, view: View) -> View:
        """Return the window as a view that holds on to none of the rest."""
        rows, columns = self.window
        color, depth = view.frame.color[self.window].copy(), view.frame.depth[self.window].copy()
        camera = replace(
            view.camera,
            width=depth.shape[1],
            height=depth.shape[0],
            cx=view.camera.cx - columns.start,
            cy=view.camera.cy - rows.start,
        )
        return View(Frame(self.frame, view.frame.time_ns, color, depth), camera, view.pose, view.noise)


def sight(frame: int, own: Mask, people: Mask, objects: Mask, depth: Floats | None = None) -> Sighting | None:
    """Judge an object's mask among those of all people and objects. None if too little of it shows."""
    x0, y0, x1, y1 = bounds(own)
    window = np.s_[max(y0 - _MARGIN, 0) : y1 + _MARGIN, max(x0 - _MARGIN, 0) : x1 + _MARGIN]
    whole = own[window].copy()
    others, near_people = objects[window] & ~whole, grown(people[window].copy(), 1)
    # Closing mends the holes that a tracker leaves where the sensor has no reading.
    closed = grown(grown(np.pad(whole, 2), 1), -1)[2:-2, 2:-2]
    mask = closed & ~others & ~near_people
    if np.count_nonzero(mask) < _LEAST_PIXELS:
        return None
    if depth is not None:
        farthest: Array = cv2.dilate(depth[window] * whole, np.ones((7, 7), np.uint8))
        others &= depth[window] < farthest + _BEHIND_M
    # A margin that the picture's edge cuts short puts the object on the window's border.
    hiding = grown(np.pad(others | near_people, 1, constant_values=True), 2)[1:-1, 1:-1]
    outline = mask & ~grown(np.pad(mask, 1), -1)[1:-1, 1:-1]
    return Sighting(frame, window, own.shape, mask, 1 - share(hiding, outline))

"""Making the pictures that are stored: cut-outs of objects, and whole key frames."""

import io
from collections.abc import Callable

import cv2
import numpy as np
from PIL import Image

from affkg.activity import MOST_KEY_FRAMES, Activity
from affkg.ingest.attributes.sighting import Sighting
from affkg.ingest.geometry.arrays import Array
from affkg.ingest.geometry.regions import bounds
from affkg.ingest.sampling import spaced
from affkg.pictures import Picture

CUT_OUT_SIDE = 224
KEY_FRAME_SIDE = 640

Box = tuple[float, float, float, float]


def cut_out(color: Array, sighting: Sighting, placed: Callable[[Box], Box] = lambda box: box) -> Picture:
    """Return the object's own pixels from its frame at any size. `placed` takes a box there to the video."""
    (rows, columns), (height, width) = sighting.window, sighting.mask.shape
    zoom = np.tile(np.divide(color.shape[1::-1], sighting.within[::-1]), 2)
    corners = [columns.start, rows.start, columns.start + width, rows.start + height]
    left, top, right, bottom = np.rint(corners * zoom).astype(int).tolist()
    mask = cv2.resize(sighting.mask.astype(np.float32), (right - left, bottom - top)) >= 0.5
    x0, y0, x1, y1 = bounds(mask)
    # A transparent pixel still has a colour, which could be a person's.
    pixels = np.dstack([color[top:bottom, left:right], np.full(mask.shape, 255, np.uint8)]) * mask[..., None]
    image = Image.fromarray(pixels[y0:y1, x0:x1])
    image.thumbnail((CUT_OUT_SIDE, CUT_OUT_SIDE))
    box = placed((left + x0, top + y0, left + x1, top + y1))
    return Picture(frame=sighting.frame, box=box, media_type="image/webp", data=_file(image, "WEBP", 90))


def key_frame(color: Array, frame: int, width: int, height: int) -> Picture:
    """Return a whole frame of a video of this size, scaled down."""
    image = Image.fromarray(color)
    image.thumbnail((KEY_FRAME_SIDE, KEY_FRAME_SIDE))
    data = _file(image, "JPEG", 80)
    return Picture(frame=frame, box=(0, 0, width, height), media_type="image/jpeg", data=data)


def key_moments(activity: Activity, selection: range) -> set[int]:
    """Return the first and last frames, and as many as fit of those at which a relation starts or ends."""
    between = [episode for episode in activity.episodes if episode.object is not None]
    turns = {frame for episode in between for frame in (episode.start_frame, episode.end_frame)}
    moments = [selection[0]]
    for frame in sorted(turns):
        if frame - moments[-1] > activity.video.fps / 4:
            moments.append(frame)
    return set(spaced([*moments, selection[-1]], MOST_KEY_FRAMES))


def _file(image: Image.Image, kind: str, quality: int) -> bytes:
    file = io.BytesIO()
    image.save(file, kind, quality=quality, method=2)
    return file.getvalue()

"""One still picture as an activity of one frame, measured by the code that measures a video."""

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np

from affkg.activity import Activity, Entity
from affkg.attributes import POSE, REACH
from affkg.ingest.attributes import PICTURE_ZOOM, AttributeExtractor
from affkg.ingest.attributes.photo import ASSUMED_VIEW_DEGREES, as_recording, read_photo
from affkg.ingest.attributes.segmentation import PhotoSegmenter
from affkg.ingest.attributes.validation import FIRST_BODY_LABEL, check_labels, checked_boxes
from affkg.ingest.geometry.arrays import Array, Floats, Mask, nearest_distances
from affkg.ingest.geometry.view import View
from affkg.ingest.masks import EntityInfo, MaskedFrame
from affkg.ingest.metadata import video_of
from affkg.ingest.motion import MotionExtractor
from affkg.ingest.networks import Networks, shared_networks
from affkg.ingest.options import Device, ExtractOptions
from affkg.ingest.perception.default import perceive
from affkg.ingest.perception.lifting import scenes_from_masks
from affkg.ingest.perception.prompts import box_in_frame
from affkg.ingest.read_options import ReadOptions
from affkg.ingest.recordings import Playback
from affkg.ingest.relations.extractor import RelationExtractor
from affkg.ingest.sampling import detail_camera, working_camera
from affkg.ingest.scene import Scene, SceneConsumer
from affkg.ingest.skeletons import SkeletonCollector

log = logging.getLogger(__name__)

_METRIC = {"height", *POSE, *REACH}
_UNCALIBRATED = (
    f"No intrinsics lie beside the picture, so a field of view of {ASSUMED_VIEW_DEGREES} degrees is assumed "
    "and nothing is measured in metres. Give them with --intrinsics fx,fy,cx,cy."
)


@dataclass(frozen=True)
class Still:
    """What one picture shows."""

    activity: Activity
    color: Array
    """The picture as RGB, the right way up. Boxes are in its pixels."""
    warnings: list[str]
    """Also logged."""

    @property
    def objects(self) -> list[Entity]:
        """In the order of the boxes, if those were given."""
        return [entity for entity in self.activity.entities if entity.kind == "object"]


def read_still(
    image: Path | str | Array,
    depth: Path | str | Array | None = None,
    *,
    intrinsics: str | None = None,
    depth_scale: float | None = None,
    aligned: bool = False,
    boxes: Sequence[Sequence[float]] = (),
    labels: Array | None = None,
    models: Path | None = None,
    device: Device = "auto",
) -> Still:
    """Find the objects in a picture, and measure their attributes.

    Args:
        image: A file, or grey, RGB or RGBA bytes.
        depth: A 16-bit image or `.npy` file, or an array, aligned to the picture.
        intrinsics: `fx,fy,cx,cy` or a file. By default, the calibration that lies beside the files.
        depth_scale: Metres per stored unit. By default, integers are millimetres and floats are metres.
        aligned: Take the depth to be aligned, though its edges suggest otherwise.
        boxes: The objects, each as x0, y0, x1, y1 in pixels, in place of those that would be found.
        labels: Or the objects as an image of the picture's size, with n where it shows `object-n`.
        models: A folder to take the networks from.
        device: Where the networks run.

    Raises:
        InputError: The picture, its depth, a box or the labels cannot be used.
        ModelError: A network cannot be fetched or loaded.
    """
    photo, read = (
        read_photo(image),
        ReadOptions(intrinsics=intrinsics, depth_scale=depth_scale, aligned=aligned),
    )
    given = checked_boxes(boxes, *photo.color.shape[1::-1])
    if labels is not None:
        check_labels(labels, photo.color.shape[:2], bool(given))
    recording, calibrated = as_recording(photo, image, depth, read)
    options, networks = ExtractOptions(models=models, device=device), shared_networks(models, device)
    scene = _scene(recording, networks, given, labels)
    consumers: list[SceneConsumer] = [RelationExtractor(recording)]
    consumers += (
        [SkeletonCollector(False, networks), MotionExtractor(recording)] if recording.has_depth else []
    )
    activity = Activity(video=video_of(recording), entities=[], episodes=[])
    for consumer in consumers:
        consumer.add(scene)
        activity = consumer.finish(activity)
    attributes = AttributeExtractor(recording, options, networks)
    attributes.add(scene)
    activity = attributes.finish(_with_boxes(activity, given, recording.has_depth)).model_copy(
        update={"doubts": None}
    )
    warnings = [f"{entity.id} is too small, or too hidden, to measure." for entity in _unmeasured(activity)]
    if recording.has_depth and not calibrated:
        warnings.append(_UNCALIBRATED)
        activity = activity.model_copy(update={"entities": [*map(_without_metres, activity.entities)]})
    for warning in warnings:
        log.warning("%s: %s", recording.name, warning)
    return Still(Activity.model_validate(dict(activity)), photo.color, recording.warnings + warnings)


def load_compiled_code() -> None:
    """Make numba load its runtime, which otherwise delays the first picture by most of a second."""
    nearest_distances(np.zeros((1, 3), np.float32), np.zeros((1, 3), np.float32))


def _scene(recording: Playback, networks: Networks, boxes: list[Floats], labels: Array | None) -> Scene:
    """Return the one frame's scene, with the objects that are given or else those that are found."""
    camera, sharp_camera = (working_camera(recording.camera, zoom) for zoom in (1, PICTURE_ZOOM))
    if recording.has_depth and not boxes and labels is None:
        (scene,) = perceive(recording, recording.frames([0], detail_camera(recording.camera)), networks)
        if scene.solids:
            return scene
    (sharp,), people = recording.frames([0], sharp_camera), []
    if labels is None:
        segmenter = PhotoSegmenter(sharp.color, networks)
        masks = (
            segmenter.in_boxes([box_in_frame(box.astype(float), recording, sharp_camera) for box in boxes])
            or segmenter.objects()
        )
        people = [] if recording.has_depth or boxes else segmenter.people()  # With depth, lifting finds them.
        labels = _label_image(masks, people, sharp.depth.shape)
    identities = {
        n: EntityInfo(f"object-{n}", "object") for n in np.unique(labels).tolist() if 0 < n < FIRST_BODY_LABEL
    }
    bodies = {FIRST_BODY_LABEL + n: EntityInfo(f"body-{n + 1}", "body") for n in range(len(people))}
    (frame,) = recording.frames([0], camera) if recording.has_depth else (sharp,)
    scaled = cv2.resize(
        labels.astype(np.uint16), frame.depth.shape[::-1], interpolation=cv2.INTER_NEAREST_EXACT
    )
    masked = MaskedFrame(frame, np.asarray(scaled, np.uint16), identities | bodies)
    if not recording.has_depth:
        return Scene(View(frame, sharp_camera), masked, {}, {}, frame.depth)
    (scene,) = scenes_from_masks(recording, [masked], networks)
    return scene


def _label_image(objects: list[Mask], people: list[Mask], shape: tuple[int, ...]) -> Array:
    """Return a label image. Where masks overlap, the smaller takes the pixel."""
    labels = np.zeros(shape, np.uint16)
    by_size = sorted(enumerate(objects, 1), key=lambda pair: -np.count_nonzero(pair[1]))
    for label, mask in [*enumerate(people, FIRST_BODY_LABEL), *by_size]:
        labels[mask] = label
    return labels


def _with_boxes(activity: Activity, boxes: list[Floats], has_depth: bool) -> Activity:
    """Make each given box an object, in their order. Without depth, nothing is known of convexity."""
    found = {
        entity.id: entity if has_depth else entity.model_copy(update={"convexity": None})
        for entity in activity.entities
    }
    entities = []
    for number, box in enumerate(boxes, 1):
        entity = found.pop(f"object-{number}", Entity(id=f"object-{number}", kind="object", track=[]))
        entities.append(entity.model_copy(update={"track": [(0, *box.tolist())]}))
    return activity.model_copy(update={"entities": [*entities, *found.values()]})


def _unmeasured(activity: Activity) -> list[Entity]:
    return [entity for entity in activity.entities if entity.kind == "object" and not entity.picture]


def _without_metres(entity: Entity) -> Entity:
    kept = {name: attribute for name, attribute in (entity.attributes or {}).items() if name not in _METRIC}
    return entity.model_copy(
        update={"attributes": kept or None, "size": None, "opening": None, "skeleton": None}
    )

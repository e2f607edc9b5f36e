"""COCO's JSON: an annotation file, or a detector's list of results."""

import json
from pathlib import Path, PureWindowsPath
from typing import Annotated

from pydantic import AfterValidator, AliasChoices, AliasPath, BaseModel, ConfigDict, Field, ValidationError

from affkg.errors import InputError
from affkg.ingest.perception.supplied import numbering
from affkg.ingest.perception.supplied.boxes import Detection
from affkg.ingest.recordings import Playback

_Id = Annotated[str, AfterValidator(lambda text: text.removesuffix(".0"))]
_Coordinate = Annotated[float, Field(gt=-1e15, lt=1e15)]
_Size = Annotated[float, Field(ge=0, lt=1e15)]


class _Record(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False, coerce_numbers_to_str=True, str_strip_whitespace=True)


class _Image(_Record):
    id: _Id
    file_name: str = ""
    frame: int | None = Field(default=None, validation_alias=AliasChoices("frame_id", "frame_index"))
    video_id: str | None = None
    width: Annotated[int, Field(ge=0, lt=2**31)] = 0
    height: Annotated[int, Field(ge=0, lt=2**31)] = 0


class _Annotation(_Record):
    image_id: _Id
    bbox: tuple[_Coordinate, _Coordinate, _Size, _Size]
    category_id: _Id | None = None
    name: str = Field("", validation_alias=AliasChoices("category_name", "category"))
    score: float = 1.0
    iscrowd: bool = False
    track: _Id | None = Field(
        None, validation_alias=AliasChoices("track_id", "instance_id", AliasPath("attributes", "track_id"))
    )


class _Category(_Record):
    id: _Id
    name: str


class _Dataset(_Record):
    annotations: list[_Annotation]
    images: list[_Image] = []
    categories: list[_Category] = []


def parse_coco(data: bytes, recording: Playback) -> list[Detection]:
    """Return the boxes, with frames as indices into the recording."""
    dataset = _dataset(data)
    if not dataset.annotations:
        return []
    if len({image.video_id for image in dataset.images}) > 1:
        raise InputError("it holds several videos. Keep only this recording's images and annotations.")
    ids = list(dict.fromkeys(annotation.image_id for annotation in dataset.annotations))
    images = {image.id: image for image in dataset.images or [_Image(id=key) for key in ids]}
    frames = dict(zip(images, _frames(list(images.values()), recording), strict=True))
    names = {category.id: category.name for category in dataset.categories}
    detections = []
    for annotation in dataset.annotations:
        if (image := images.get(annotation.image_id)) is None:
            raise InputError(
                f"an annotation has image_id {annotation.image_id[:40]}, which is not in images. Add it."
            )
        if annotation.iscrowd or (frame := frames[image.id]) is None:
            continue
        across = recording.camera.width / (image.width or recording.camera.width)
        down = recording.camera.height / (image.height or recording.camera.height)
        x, y, width, height = annotation.bbox
        box = x * across, y * down, (x + width) * across, (y + height) * down
        track = None if annotation.track in ("", "-1") else annotation.track
        name = names.get(annotation.category_id or "", annotation.name)
        category, number = annotation.category_id, None
        if category is not None and not name:
            if names:
                raise InputError(
                    f"an annotation has category_id {category[:40]}, which is not in categories. "
                    "Number both alike: one may count from 0 and the other from 1."
                )
            name, number = f"class{category}", int(category) if _is_number(category) else None
        detections.append(Detection(frame, track, box, name, annotation.score, number))
    return detections


def _is_number(text: str) -> bool:
    return text.isdecimal() and len(text) < 16


def _dataset(data: bytes) -> _Dataset:
    try:
        content = json.loads(data)
        return _Dataset.model_validate({"annotations": content} if isinstance(content, list) else content)
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(
            f"{'.'.join(map(str, fault['loc'])) or 'its content'}: {fault['msg']}. "
            "Each of COCO's annotations needs an image_id and a bbox of [left, top, width, height]."
        ) from error
    except (ValueError, RecursionError) as error:
        raise InputError(f"it is not valid JSON ({error}). Export it again.") from error


def _frames(images: list[_Image], recording: Playback) -> list[int | None]:
    if all(image.frame is not None for image in images):
        return [*numbering.from_numbers([image.frame or 0 for image in images], recording)]
    if all(image.file_name for image in images):
        names = [Path(PureWindowsPath(image.file_name).name) for image in images]
        if len(set(names)) < len(names):
            raise InputError("two of its images have one file name. Keep only this recording's images.")
        return list(map(numbering.from_names(names, recording).get, names))
    if not all(_is_number(image.id) for image in images):
        raise InputError("its image ids are not frame numbers. Give each image a frame_id or a file_name.")
    return [*numbering.from_numbers([int(image.id) for image in images], recording)]

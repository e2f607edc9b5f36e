"""A folder of example pictures for the learned attributes: FOLDER/material/metal/spoon.jpg, and so on."""

from pathlib import Path

import numpy as np
from PIL import Image

from affkg.activity import Entity
from affkg.attributes import LEARNED, class_name
from affkg.errors import InputError
from affkg.ingest.attributes.appearance import OPAQUE, with_appearance
from affkg.ingest.attributes.crops import crop_object
from affkg.ingest.attributes.photo import read_photo
from affkg.ingest.attributes.pictures import cut_out
from affkg.ingest.attributes.segmentation import PhotoSegmenter
from affkg.ingest.networks import Networks, shared_networks
from affkg.ingest.options import Device
from affkg.ingest.recordings.folders.files import entries
from affkg.progress import Progress, no_progress

MAX_EXAMPLES = 20_000
"""Each costs a run of the networks, and all are held in memory."""
EXAMPLE_PX = 640
"""Pictures are shrunk to this longer side, which is more than SAM sees."""
_SUFFIXES = (".jpg", ".jpeg", ".png", ".webp", ".bmp", ".tif", ".tiff", ".ppm")
_LAYOUT = "Put pictures in a folder for each class, such as material/metal/, shape/round/ or part/handle/."


def read_examples(
    folder: Path | str, models: Path | None = None, device: Device = "auto", progress: Progress = no_progress
) -> list[tuple[str, str, Entity]]:
    """Return the attribute, the class and the measured object of each picture.

    Raises:
        InputError: The folder is not laid out so, or a picture cannot be used.
        ModelError: A network cannot be fetched or loaded.
    """
    try:
        files = _files(Path(folder))
    except OSError as error:
        raise InputError(f"Cannot read {error.filename}: {error.strerror}. {_LAYOUT}") from error
    if len(files) > MAX_EXAMPLES:
        raise InputError(f"{folder} has {len(files)} pictures, over the limit of {MAX_EXAMPLES}. Use fewer.")
    networks, examples = shared_networks(models, device), []
    for done, (attribute, name, file) in enumerate(files, 1):
        examples.append((attribute, name, _example(file, networks, whole=attribute == "part")))
        progress("Measuring the examples", done, len(files))
    return examples


def _files(folder: Path) -> list[tuple[str, str, Path]]:
    files = []
    for group in filter(Path.is_dir, entries(folder)):
        attribute = group.name.lower().removesuffix("s")
        if attribute not in LEARNED:
            if group.name == "__MACOSX":
                continue
            raise InputError(f"{group} is not named for one of {', '.join(LEARNED)}. {_LAYOUT}")
        if loose := _pictures(group):
            raise InputError(f"{loose[0]} is in no class's folder. {_LAYOUT}")
        for class_folder in filter(Path.is_dir, entries(group)):
            if not (pictures := _pictures(class_folder)):
                raise InputError(
                    f"{class_folder} holds no JPEG, PNG, WebP, BMP or TIFF files. Add some, or remove it."
                )
            files += [(attribute, class_name(attribute, class_folder.name), file) for file in pictures]
    if not files:
        raise InputError(f"{folder} holds no examples. {_LAYOUT}")
    return files


def _pictures(folder: Path) -> list[Path]:
    return [file for file in entries(folder) if file.suffix.lower() in _SUFFIXES]


def _example(file: Path, networks: Networks, whole: bool) -> Entity:
    """The object is what is opaque, or else what stands out. A picture of a part is taken `whole`."""
    photo = read_photo(file)
    image = Image.fromarray(photo.color)
    image.thumbnail((EXAMPLE_PX, EXAMPLE_PX))
    color, nothing = np.array(image), np.zeros(image.size[::-1], np.bool_)
    if photo.opacity is not None and photo.opacity.min() < OPAQUE:
        mask = np.array(Image.fromarray(photo.opacity).resize(image.size)) >= OPAQUE
    else:
        mask = ~nothing if whole else PhotoSegmenter(color, networks).subject()
    crop = crop_object(0, mask, nothing, mask)
    if crop is None:
        raise InputError(f"{file} shows next to nothing. Remove it.")
    picture = cut_out(color, crop)
    entity = Entity(id=file.name[:255], kind="object", track=[(0, *picture.box)])
    return with_appearance(entity, picture, crop.visibility, image.height, networks)

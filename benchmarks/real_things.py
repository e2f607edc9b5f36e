"""What the things in the real clips and tabletops afford, model-labelled from their pictures."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

from affkg.ingest.attributes.photo import read_photo
from affkg.ingest.geometry.arrays import Array
from affkg.ingest.recordings import ReadOptions, open_recording
from affkg.ingest.recordings.folders.files import read_depth
from benchmarks.attribute_objects import real_frames
from benchmarks.still_lifes import TABLETOPS, label_boxes

AFFORDANCES = (
    *("can-contain", "can-receive-pour", "pourable", "drinkable", "stirrable", "can-support"),
    *("holdable", "rollable", "openable", "sittable", "can-stir", "can-wipe"),
)
"""Those that a picture can decide. Nearly everything can be pushed, or put on or in something."""
SOURCES = {
    "HRT1": ("bin", "wipe"),
    "ScrewMimic": ("roll", "stir", "laptop-close", "zipper"),
    "FUNCTO": ("pour",),
    "articulation_estimator_slim": ("pencil-boxes",),
    "Watch-n-Patch": ("kitchen",),
    "RGBDTracking": ("brain-squeeze",),
    "HO3D": ("mug-turn",),
    "YCBInEOAT": ("robot-mustard",),
    "PIV": ("classroom-walk",),
}
"""Who recorded which clips."""

_VESSEL = "can-contain can-receive-pour pourable stirrable holdable"
_CUP, _BOWL = f"{_VESSEL} drinkable ?rollable", f"{_VESSEL} ?drinkable"
_UPTURNED = "holdable ?can-contain ?can-receive-pour ?pourable ?stirrable ?drinkable ?can-support"
_PACKET, _TIN = "holdable can-support openable ?pourable", "holdable can-support openable ?rollable"
_BOTTLE = "holdable pourable openable ?can-contain ?can-receive-pour"
_USES = {
    "bin/bin": "can-contain can-receive-pour holdable ?pourable ?stirrable",
    "bin/toy": "holdable ?rollable",
    "bin/chair": "sittable can-support",
    "wipe/eraser": "holdable can-wipe ?can-support",
    "roll/box": "holdable can-support ?can-contain ?openable",
    "roll/roll": "holdable rollable ?can-wipe",
    "stir/pan": _VESSEL,
    "stir/spatula": "holdable can-stir",
    "laptop-close/laptop": "holdable openable ?can-support",
    "laptop-close/black laptop": "holdable openable ?can-support",
    "zipper/jacket": "holdable ?openable ?can-wipe",
    "zipper/chair": "sittable can-support",
    "pour/mug": _CUP,
    "pour/bowl": _BOWL,
    "pencil-boxes/pink": "holdable can-contain openable",
    "pencil-boxes/blue": "holdable can-contain openable",
    "kitchen/cup": _CUP,
    "kitchen/kettle": "holdable pourable can-contain ?can-receive-pour ?openable",
    "kitchen/orange_bottle": f"{_BOTTLE} drinkable ?rollable",
    "kitchen/green bottle": f"{_BOTTLE} drinkable ?rollable",
    "kitchen/sink": "can-contain can-receive-pour ?stirrable ?can-support",
    "brain-squeeze/brain": "holdable ?rollable ?can-support",
    "brain-squeeze/bear": "holdable",
    "brain-squeeze/pen": "holdable rollable ?can-stir ?openable",
    "brain-squeeze/box": "holdable can-support openable",
    "mug-turn/mug": _CUP,
    "robot-mustard/bottle": _BOTTLE,
    **{f"tabletops/{name}": _PACKET for name in TABLETOPS if name.endswith("box")},
    **{f"tabletops/{name}": _TIN for name in TABLETOPS if name.endswith("tin")},
    **{f"tabletops/{name}": _CUP for name in TABLETOPS if name.endswith("mug")},
    **{f"tabletops/{name}": _UPTURNED for name in TABLETOPS if name.endswith("upturned")},
    "tabletops/grey box": "holdable ?can-support ?openable",
    "tabletops/tube": "holdable rollable openable ?pourable ?can-support",
    "tabletops/pot": _VESSEL,
    "tabletops/bowl": _BOWL,
}
"""What is not listed is a no, and what has a question mark is not scored. A closed packet is no container."""
_MORE_BOXES = {
    "bin": {"chair": (0, 238, 212, 460)},
    "laptop-close": {"black laptop": (0, 0, 110, 205)},
    "zipper": {"chair": (170, 0, 362, 112)},
    "kitchen": {"green bottle": (565, 581, 665, 862), "sink": (0, 920, 915, 1080)},
    "brain-squeeze": {"pen": (88, 208, 145, 231), "box": (173, 177, 285, 240)},
}
"""Things in first frames that the clips' own labels leave out, as nobody handles them."""


@dataclass(frozen=True)
class LabelledPicture:
    """A real RGB-D frame and the things in it."""

    name: str
    source: str
    color: Array
    depth: Array
    intrinsics: str
    boxes: dict[str, tuple[float, ...]]
    """By the thing's name."""


def affords(thing: str) -> dict[str, bool]:
    """Return the yes or no of each affordance that is scored for a thing."""
    words = _USES[thing].split()
    return {name: name in words for name in AFFORDANCES if f"?{name}" not in words}


def pictures(data: Path) -> Iterator[LabelledPicture]:
    """Yield the frames in which the clips' things are labelled, and then the tabletops."""
    for source, clips in SOURCES.items():
        for clip in clips:
            yield from _clip_frames(data / "clips" / clip, source)
    names = {place: name for name, places in TABLETOPS.items() for place in places.split()}
    intrinsics = str(data / "tabletops" / "intrinsic.json")
    for image, depth, labels in real_frames(data / "tabletops"):
        boxes: dict[str, tuple[float, ...]] = {
            "tabletops/" + names[f"{image.stem.removeprefix('learn')}:{number}"]: box
            for number, box in label_boxes(labels).items()
        }
        color, ranges = read_photo(image).color, read_depth(depth).values
        yield LabelledPicture(image.stem, "tabletops", color, ranges, intrinsics, boxes)


def _clip_frames(folder: Path, source: str) -> Iterator[LabelledPicture]:
    truth = json.loads((folder / "truth.json").read_text(encoding="utf-8"))
    things = {name: (thing["frame"], thing["box"]) for name, thing in truth["objects"].items()}
    things |= {name: (0, box) for name, box in _MORE_BOXES.get(folder.name, {}).items()}
    recording = open_recording(folder, ReadOptions(fps=truth["fps"]))
    camera = recording.camera
    intrinsics = f"{camera.fx},{camera.fy},{camera.cx},{camera.cy}"
    for frame in recording.frames(sorted({index for index, _ in things.values()})):
        boxes = {
            f"{folder.name}/{name}": box for name, (index, box) in things.items() if index == frame.index
        }
        name = f"{folder.name}-{frame.index}"
        yield LabelledPicture(name, source, frame.color, frame.depth, intrinsics, boxes)

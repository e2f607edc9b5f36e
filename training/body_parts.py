"""Fit the network that finds body parts: python -m training.body_parts DATA STAMPS.

DATA holds clips/ and tabletops/, and STAMPS is the folder of Tux Paint's stamps. With --leave-out, each
source is also scored by a network that never saw it.
"""

import argparse
from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np
import torch
from PIL import Image, ImageFilter
from scipy.spatial.transform import Rotation
from torch import nn

from affkg.cli.output import say
from affkg.ingest.geometry.arrays import Array
from affkg.ingest.networks import Networks
from affkg.ingest.networks.body_parts import (
    ACTOR,
    BODY,
    CELLS,
    CLASSES,
    HAND,
    NOBODY,
    THING,
    WEIGHTS,
    resize_to_patches,
)
from affkg.ingest.networks.perceptron import LAYERS
from affkg.ingest.networks.weights import DINO_PATCH
from affkg.iou import mask_iou
from simulator.script import run
from training.examples import SOURCES, UNSURE, LabelledPicture, cutouts, real, simulated
from training.strands import strand

COPIES_OF_REAL, COPIES_OF_SIMULATED = 16, 2
STRAND_SHARE = 0.35
"""Of the things that are put into hands."""
HIDDEN, STEPS, BATCH = 160, 3000, 1024
_OVERSAMPLING = (1, 3, 10, 25, 3)
"""How much likelier a patch of each class is drawn. Hands are rare, and matter most."""


@dataclass(frozen=True)
class PatchSample:
    """One altered copy of an example, as patches."""

    source: str
    features: Array
    """(patches, 384)."""
    parts: Array
    """(patches, cells of a patch)."""
    up: Array


def with_held_things(
    example: LabelledPicture, things: list[Array], random: np.random.Generator
) -> LabelledPicture:
    """Return an example with things at its hands. The clips show too few to tell a thing from a person."""
    picture, covered = Image.fromarray(example.color), Image.new("L", example.parts.shape[::-1])
    is_hand = example.parts == HAND
    places = np.argwhere(is_hand if is_hand.any() else ~is_hand)
    size = np.clip(np.sqrt(len(places)), 30, 80)
    for _ in range(random.choice([0, 1, 1, 2, 3])):
        if random.random() < STRAND_SHARE:
            side, grip = int(size * random.uniform(3, 8)), np.full(2, 0.5)
            image = Image.fromarray(strand(random)).resize((side, side))
            image = image.rotate(random.uniform(0, 360), Image.Resampling.BILINEAR)
        else:
            image, grip = _varied(things[random.integers(len(things))], size, random), random.uniform(0, 1, 2)
        image = image.filter(ImageFilter.GaussianBlur(random.uniform(0, 1.2)))
        corner = places[random.integers(len(places)), ::-1] - grip * image.size
        picture.paste(image, corner.astype(int).tolist(), image)
        covered.paste(255, corner.astype(int).tolist(), image)
    in_front = is_hand & (random.random() < 0.7)
    return replace(
        example,
        color=np.where(in_front[..., None], example.color, picture),
        parts=np.where((np.asarray(covered) > 127) & ~in_front, THING, example.parts).astype(np.uint8),
    )


def _varied(cutout: Array, hand_px: float, random: np.random.Generator) -> Image.Image:
    """Return an RGBA picture in other colours, stretched and turned, at up to five times a hand's size."""
    thing = np.array(cutout)
    thing[..., :3] = thing[..., random.permutation(3) if random.random() < 0.3 else np.arange(3)]
    thing[..., :3] = thing[..., :3] * random.uniform(0.4, 1, 3) ** random.choice([0.2, 1])
    shape = np.multiply(thing.shape[1::-1], hand_px * 2 ** random.uniform(-0.5, 2.3) / max(thing.shape))
    image = Image.fromarray(thing).resize(np.ceil(shape * random.uniform(0.7, 1.4, 2)).astype(int).tolist())
    return image.rotate(random.normal(0, 60), Image.Resampling.BILINEAR, expand=True)


def augmented(
    example: LabelledPicture, others: list[LabelledPicture], random: np.random.Generator
) -> LabelledPicture:
    """Return an example with other colours and perhaps another background, cropped, turned and mirrored."""
    color, parts, up = example.color.copy(), example.parts, example.up
    if random.random() < 0.25:  # Gloves and clothes have any colour.
        where = parts == random.choice([BODY, HAND, HAND])
        color[where] = (color[where].mean(axis=1, keepdims=True) * random.uniform(0.1, 1.8, 3)).clip(0, 255)
    if random.random() < 0.25:  # Skin has any tone.
        where = np.isin(parts, ACTOR)
        color[where] = color[where] * random.uniform(0.3, 0.8) ** np.array([0.85, 1, 1.1])
    if random.random() < 0.3:
        behind, size = others[random.integers(len(others))], parts.shape[::-1]
        front = (parts != NOBODY) & (parts != UNSURE)
        color = np.where(front[..., None], color, cv2.resize(behind.color, size))
        parts = np.where(front, parts, cv2.resize(behind.parts, size, interpolation=cv2.INTER_NEAREST))
        up = behind.up
    height, width = parts.shape
    hands = np.argwhere(parts == HAND)
    zoom = random.choice([0.8, 1, 1, 1.3, 1.8, 2.6])
    centre = np.array([width, height]) / 2
    if zoom > 1 and len(hands):
        wanted = hands[random.integers(len(hands)), ::-1] + random.uniform(-0.6, 0.6, 2) * centre / zoom
        centre = wanted.clip(centre / zoom, 2 * centre - centre / zoom)
    tilt, turns = random.uniform(-10, 10), random.choice([0, 0, 0, 1, 2, 3])
    warp = cv2.getRotationMatrix2D(centre.tolist(), tilt, zoom)
    warp[:, 2] += np.array([width, height]) / 2 - centre
    color = cv2.warpAffine(color, warp, (width, height), borderMode=cv2.BORDER_REFLECT)
    parts = cv2.warpAffine(
        parts, warp, (width, height), flags=cv2.INTER_NEAREST, borderMode=cv2.BORDER_REFLECT
    )
    color, parts = np.rot90(color, turns), np.rot90(parts, turns)
    up = Rotation.from_euler("z", -tilt - 90 * turns, degrees=True).apply(up)
    if random.random() < 0.5:
        color, parts, up = color[:, ::-1], parts[:, ::-1], up * [-1, 1, 1]
    tones = 255 * np.linspace(0, 1, 256)[:, None] ** random.uniform(0.6, 1.5) * random.uniform(0.85, 1.15, 3)
    color = cv2.LUT(np.ascontiguousarray(color), tones.clip(0, 255).astype(np.uint8)[None])
    if random.random() < 0.3:
        color = cv2.GaussianBlur(color, (0, 0), random.uniform(0.8, 2))
    return LabelledPicture(example.source, color, np.ascontiguousarray(parts), up)


def patch_sample(example: LabelledPicture, networks: Networks, random: np.random.Generator) -> PatchSample:
    """Return the patches of all of an example, or more often of a window on an actor, as perception takes."""
    color = resize_to_patches(example.color)
    grid = np.array(color.shape[:2]) // DINO_PATCH
    cells = cv2.resize(example.parts, tuple(CELLS * grid[::-1]), interpolation=cv2.INTER_NEAREST_EXACT)
    if len(actors := np.argwhere(cells == random.choice([BODY, HAND, HAND]))) and random.random() < 0.7:
        size = np.minimum(random.choice([8, 12, 16, 20], 2), grid)
        first = (actors[random.integers(len(actors))] // CELLS - random.integers(2, size - 1)).clip(
            0, grid - size
        )
        color, cells = (
            image[tuple(map(slice, side * first, side * (first + size), strict=True))]
            for image, side in ((color, DINO_PATCH), (cells, CELLS))
        )
    features = networks.patches(color)
    rows, columns, _ = features.shape
    parts = cells.reshape(rows, CELLS, columns, CELLS).swapaxes(1, 2).reshape(rows * columns, -1)
    return PatchSample(
        example.source, features.reshape(rows * columns, -1).astype(np.float16), parts, example.up
    )


def fit(samples: list[PatchSample]) -> nn.Sequential:
    """Return a network from a patch's features to the way up and the class of each of its cells."""
    torch.manual_seed(0)
    torch.set_num_threads(1)
    features = torch.from_numpy(np.vstack([sample.features for sample in samples]))
    parts = torch.from_numpy(np.vstack([sample.parts for sample in samples])).long()
    ups = torch.from_numpy(
        np.vstack([np.tile(sample.up, (len(sample.parts), 1)) for sample in samples])
    ).float()
    odds = torch.tensor(_OVERSAMPLING, dtype=torch.float)[parts % UNSURE].amax(1)
    outputs = 3 + CELLS**2 * len(CLASSES)
    network = nn.Sequential(nn.Linear(384, HIDDEN), nn.ReLU(), nn.Dropout(0.2), nn.Linear(HIDDEN, outputs))
    optimizer = torch.optim.AdamW(network.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 4e-3, total_steps=STEPS)
    for batch in torch.multinomial(odds, STEPS * BATCH, replacement=True).view(STEPS, BATCH):
        found = network(features[batch].float())
        logits = found[:, 3:].reshape(-1, len(CLASSES))
        loss = nn.functional.cross_entropy(logits, parts[batch].flatten(), ignore_index=UNSURE)
        optimizer.zero_grad()
        is_fixed = (parts[batch] != THING).all(1)  # A thing may be any way up.
        (loss + nn.functional.mse_loss(found[is_fixed, :3], ups[batch][is_fixed])).backward()
        optimizer.step()
        schedule.step()
    return network.eval().requires_grad_(False)


def report(network: nn.Sequential, samples: list[PatchSample]) -> str:
    """Return the IoU of actors and of hands, and how often the right side of the picture is called up."""
    outputs = [network(torch.from_numpy(sample.features).float()).numpy() for sample in samples]
    found = np.concatenate([output[:, 3:].reshape(-1, len(CLASSES)).argmax(1) for output in outputs])
    true = np.concatenate([sample.parts.ravel() for sample in samples])
    found, true = found[true != UNSURE], true[true != UNSURE]
    actors, hands, things = (
        mask_iou(np.isin(found, classes), np.isin(true, classes)) for classes in (ACTOR, HAND, THING)
    )
    ups = np.array([output[:, :3].mean(axis=0) for output in outputs])
    ups, true_ups = (
        ups / np.linalg.norm(ups, axis=1, keepdims=True),
        np.array([sample.up for sample in samples]),
    )
    upright = np.mean(np.abs(np.angle((ups @ [1, 1j, 0]) / (true_ups @ [1, 1j, 0]))) < np.pi / 4)
    error = np.median(np.degrees(np.arccos(np.sum(ups * true_ups, axis=1).clip(-1, 1))))
    ious = f"IoU of actors {actors:.2f}, hands {hands:.2f}, things {things:.2f}"
    return f"{ious}; upright {upright:.2f}, {error:.0f} degrees off"


def save(network: nn.Sequential, file: Path) -> None:
    """Write a two-layer network's weights as `networks.perceptron` reads them."""
    arrays = (tensor.half().numpy() for tensor in network.state_dict().values())
    file.parent.mkdir(parents=True, exist_ok=True)
    np.savez(file, **dict(zip(LAYERS, arrays, strict=True)))


def main() -> int:
    parser = argparse.ArgumentParser("python -m training.body_parts", description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("stamps", type=Path, metavar="STAMPS")
    parser.add_argument("--leave-out", type=Path, metavar="DIR", help="write each source's network here")
    args, networks, random = parser.parse_args(), Networks(), np.random.default_rng(0)
    photographs, things = list(real(args.data, networks)), cutouts(args.stamps)
    examples = COPIES_OF_REAL * photographs + COPIES_OF_SIMULATED * list(simulated(2))
    samples = []
    for example in examples:
        # A background from the same source keeps a source that is left out wholly unseen.
        others = [
            photo
            for photo in photographs
            if example.source in (photo.source, "simulator" * (photo.source == "OSD"))
        ]
        samples.append(
            patch_sample(
                with_held_things(augmented(example, others, random), things, random), networks, random
            )
        )
    save(fit(samples), WEIGHTS)
    for source in SOURCES if args.leave_out else ():
        network = fit([sample for sample in samples if sample.source != source])
        save(network, args.leave_out / source / WEIGHTS.name)
        say(f"{source:15}{report(network, [sample for sample in samples if sample.source == source])}")
    return 0


if __name__ == "__main__":
    run(main)

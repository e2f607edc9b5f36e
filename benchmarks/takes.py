"""Simulated takes, each rendered and extracted once for all the benchmarks that score it."""

import argparse
import tempfile
from collections.abc import Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from contextlib import nullcontext
from dataclasses import dataclass
from functools import partial
from itertools import product
from multiprocessing import get_context
from pathlib import Path

from pydantic import BaseModel

from affkg.activity import Activity
from affkg.cli.output import show_progress
from affkg.ingest.options import ExtractOptions
from affkg.ingest.read_options import ReadOptions
from benchmarks import scoring
from benchmarks.rivals import each_relations
from simulator.clip import write_clip
from simulator.scenes import AFFORDANCE_SCENES, EVERY_SCENE, NEW_USE_SCENES, PLAYABLE, SCENES
from simulator.take import shoot

_GROUPS = {
    "relations": [scene for scene in SCENES if scene != "busy"],
    "affordances": list(AFFORDANCE_SCENES),
    "all": [scene for scene in EVERY_SCENE if scene != "busy"],
    "new": list(NEW_USE_SCENES),
}


class LabelledUse(BaseModel):
    """An affordance that an object shows. If it is not `sure`, neither answer is wrong."""

    affordance: str
    object: str
    partner: str
    frames: list[tuple[int, int]]
    sure: bool


class Measured(scoring.LabelledObject):
    size: tuple[float, float, float]
    opening: tuple[float, float] | None = None


class UseTruth(scoring.Truth):
    """What only a simulated clip's truth has."""

    objects: dict[str, Measured]  # type: ignore[assignment]
    uses: list[LabelledUse]


@dataclass(frozen=True)
class Seen:
    """A take's truth, and what perception made of it."""

    scene: str
    seed: int
    truth: UseTruth
    activity: Activity
    by_paper: Activity
    """The same entities under `--relations paper`."""

    @property
    def name(self) -> str:
        return f"{self.scene}-{self.seed}"


def add_options(parser: argparse.ArgumentParser, group: str) -> None:
    """Add the options that `watch` reads. `group` names the scenes that are played by default."""
    add = parser.add_argument
    add(
        "--scenes",
        nargs="+",
        choices=[*_GROUPS, *PLAYABLE],
        default=[group],
        metavar="SCENE",
        help=f"scenes, or the groups {', '.join(_GROUPS)}; default: {group}",
    )
    add("--seeds", nargs="+", type=int, default=[0], metavar="N", help="default: 0")
    add("--fps", type=float, default=10, help="of new clips; default: 10")
    add("--size", nargs=2, type=int, default=[640, 480], metavar="N", help="of new clips; default: 640 480")
    add("--keep", type=Path, metavar="DIR", help="keep clips and activities here, and reuse them")
    add("--again", action="store_true", help="extract kept clips again, as after a change to perception")
    add("--masks", action="store_true", help="give perception the exact masks")
    add("--jobs", type=int, choices=range(1, 65), default=1, metavar="N", help="takes at a time; default: 1")


def watch(args: argparse.Namespace) -> Iterator[Seen]:
    """Yield each chosen take, seed by seed."""
    pool = ProcessPoolExecutor(args.jobs, get_context("spawn"))
    try:
        yield from (pool.map if args.jobs > 1 else map)(partial(_see, args), _chosen(args))
    finally:
        pool.shutdown(cancel_futures=True)


def watch_all(args: argparse.Namespace) -> Sequence[Seen]:
    """Return the chosen takes, and show how many are done meanwhile."""
    seen = []
    with show_progress() as progress:
        for video in watch(args):
            seen.append(video)
            progress("Watching simulated takes", len(seen), len(_chosen(args)))
    return seen


def _chosen(args: argparse.Namespace) -> list[tuple[int, str]]:
    scenes = dict.fromkeys(scene for name in args.scenes for scene in _GROUPS.get(name, [name]))
    return list(product(dict.fromkeys(args.seeds), scenes))


def _see(args: argparse.Namespace, take: tuple[int, str]) -> Seen:
    seed, scene = take
    with nullcontext(args.keep) if args.keep else tempfile.TemporaryDirectory() as folder:
        clip = Path(folder) / f"{scene}-{seed}"
        if not clip.exists():
            write_clip(shoot(scene, seed), clip, args.fps, tuple(args.size))
        truth = UseTruth.load(clip)
        stem = f"{clip}{'.masks' * args.masks}"
        paths = Path(f"{stem}.json"), Path(f"{stem}.paper.json")
        if args.again or not all(path.exists() for path in paths):
            options = ExtractOptions(ReadOptions(fps=truth.fps), masks=clip / "masks" if args.masks else None)
            found = each_relations(clip, options)
            found["default"].save(paths[0])
            found["paper"].save(paths[1])
        return Seen(scene, seed, truth, *map(Activity.load, paths))

"""Fit the network that weighs the evidence for contact: python -m training.contact DATA.

It learns from what perception measures in the labelled clips of DATA/clips and in simulated scenes.
"""

import argparse
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
import torch
from torch import nn

from affkg.activity import Activity
from affkg.ingest.geometry.arrays import Array
from affkg.ingest.options import ExtractOptions
from affkg.ingest.pipeline import extract
from affkg.ingest.recordings import ReadOptions, open_recording
from affkg.ingest.relations.contact import WEIGHTS, features
from affkg.ingest.relations.extractor import RelationExtractor
from affkg.ingest.relations.support import infer_support
from affkg.ingest.timeline import FrameClock
from benchmarks.scoring import Truth, match
from simulator.clip import write_clip
from simulator.scenes import EVERY_SCENE
from simulator.script import run
from simulator.take import shoot
from training.body_parts import save
from training.examples import FIRST_SEED, SOURCES

HIDDEN, MEMBERS, STEPS, NOISE = 12, 4, 1200, 0.08
REAL_SHARE = 0.25
"""The weight of the real clips. Their labels leave out the moments of grasping and letting go."""
_NOW, _CONTEXT = 12, 15
"""How many inputs are of the frame itself, and how many of the time on each side of it."""
_PACES = (0.5, 1, 2)
"""How much slower than recorded each clip is also played."""
_MAX_TOUCHING_GAP_M = 0.08
"""If the nearest hand that was found is farther off, the one that touches was missed."""


@dataclass(frozen=True)
class ContactRows:
    """One clip's frames in which a hand is near an object."""

    source: str
    inputs: Array
    touches: Array


def labelled(source: str, extractor: RelationExtractor, activity: Activity, truth: Truth) -> ContactRows:
    """Return a clip's rows at each pace, forwards and backwards. Of several hands, the nearest touches."""
    names, inputs, touches = match(activity, truth), [np.empty((0, _NOW + 2 * _CONTEXT))], [np.empty(0)]
    facts = {fact.object: fact for fact in truth.facts if fact.relation == "touches"}
    timeline = extractor.timeline()
    for pace in _PACES:
        histories = extractor.histories(
            replace(timeline, clock=FrameClock(timeline.clock.seconds * pace * 1e9))
        )
        for label, history in histories.items():
            name, frames = names.get(extractor.identities[label].id), history.timeline.indices
            hands = [part for part in history.proximity if extractor.identities[part].kind == "hand"]
            if name not in truth.objects or not hands:
                continue
            holds, unsure = (
                np.any(
                    [frames < 0, *((first <= frames) & (frames <= last) for first, last in ranges)], axis=0
                )
                for ranges in ((facts[name].holds, facts[name].unsure) if name in facts else ((), ()))
            )
            gaps = np.array([history.proximity[hand].grip_gap for hand in hands])
            support = infer_support(history, histories)
            for row, hand in enumerate(hands):
                is_nearest = np.nan_to_num(gaps, nan=np.inf).argmin(axis=0) == row
                is_toucher = is_nearest & (gaps[row] < _MAX_TOUCHING_GAP_M)
                kept = ~np.isnan(gaps[row]) & ~unsure & (~holds | is_toucher)
                now, later, earlier = np.split(
                    features(history, support, hand)[kept], [_NOW, _NOW + _CONTEXT], axis=1
                )
                inputs += [np.c_[now, later, earlier], np.c_[now, earlier, later]]
                touches += [holds[kept]] * 2
    return ContactRows(source, np.vstack(inputs), np.concatenate(touches))


def fit(clips: list[ContactRows]) -> nn.Sequential:
    """Return the mean of a few small networks as one."""
    torch.manual_seed(0)
    torch.set_num_threads(1)
    inputs = torch.tensor(np.vstack([clip.inputs for clip in clips]), dtype=torch.float)
    touches = torch.tensor(np.concatenate([clip.touches for clip in clips]), dtype=torch.float)
    is_real = torch.tensor(
        np.concatenate([np.full(len(clip.touches), clip.source != "simulator") for clip in clips])
    )
    odds = torch.where(is_real, REAL_SHARE / is_real.sum(), (1 - REAL_SHARE) / (~is_real).sum())
    hidden, output = nn.Linear(inputs.shape[1], MEMBERS * HIDDEN), nn.Linear(MEMBERS * HIDDEN, 1)
    optimizer = torch.optim.AdamW([*hidden.parameters(), *output.parameters()], weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimizer, 0.02, total_steps=STEPS)
    for batch in torch.multinomial(odds, STEPS * 1024, replacement=True).view(STEPS, -1):
        units = (
            hidden(inputs[batch] + NOISE * torch.randn(len(batch), inputs.shape[1])).relu() * output.weight
        )
        logits = MEMBERS * units.view(-1, MEMBERS, HIDDEN).sum(2) + output.bias
        optimizer.zero_grad()
        nn.functional.binary_cross_entropy_with_logits(
            logits, touches[batch, None].expand_as(logits)
        ).backward()
        optimizer.step()
        schedule.step()
    return nn.Sequential(hidden, nn.ReLU(), output).requires_grad_(False)


def _extracted_rows(source: str, clip: Path) -> ContactRows:
    truth = Truth.load(clip)
    recording = open_recording(clip, ReadOptions(fps=truth.fps))
    extractor = RelationExtractor(recording)
    return labelled(source, extractor, extract(recording, ExtractOptions(), on_scene=extractor.add), truth)


def _simulated() -> Iterator[ContactRows]:
    for scene in (scene for scene in EVERY_SCENE if scene != "busy"):
        with tempfile.TemporaryDirectory() as folder:
            write_clip(shoot(scene, FIRST_SEED + 2), Path(folder) / scene)
            yield _extracted_rows("simulator", Path(folder) / scene)


def main() -> int:
    parser = argparse.ArgumentParser("python -m training.contact", description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA")
    parser.add_argument("--leave-out", type=Path, metavar="DIR", help="write each source's network here")
    args = parser.parse_args()
    clips = [
        _extracted_rows(source, args.data / "clips" / name) for source in SOURCES for name in SOURCES[source]
    ]
    clips += _simulated()
    save(fit(clips), WEIGHTS)
    for source in SOURCES if args.leave_out else ():
        save(fit([clip for clip in clips if clip.source != source]), args.leave_out / source / WEIGHTS.name)
    return 0


if __name__ == "__main__":
    run(main)

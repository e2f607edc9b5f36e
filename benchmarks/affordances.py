"""Score the named affordances, sizes and openings of simulated objects, from pixels to the graph.

python -m benchmarks.affordances --seeds 100 101 --keep clips
"""

import argparse
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import asdict

import numpy as np

from affkg.activity import Activity
from affkg.cli.output import print_rows, say
from affkg.kg.database.graph import Graph, statement
from affkg.kg.evaluate.scores import AffordanceScore
from affkg.kg.ids import entity_name
from affkg.kg.store import videos
from benchmarks import takes
from benchmarks.archive import scratch_graph
from benchmarks.scoring import match
from benchmarks.takes import Seen
from simulator.script import run
from simulator.uses import PLAIN, SPECIAL

Claims = dict[str, set[str]]
"""For each affordance, the objects that have it, as `take object`."""


def observed(graph: Graph, activities: Sequence[Activity]) -> list[dict[str, list[str]]]:
    """Store the activities, and return the affordances that the graph gives each one's entities."""
    for activity in activities:
        videos.store(graph, activity)
    stored = {
        row["name"]: row["entities"]
        for row in graph.reading(lambda read: read(statement("read_entities"), None))
    }
    return [
        {entity_name(entity["id"]): entity["affordances"] for entity in stored[activity.video.name]}
        for activity in activities
    ]


def compare(seen: Sequence[Seen], answers: Sequence[dict[str, list[str]]]) -> tuple[Claims, Claims]:
    """Return what is true and what is claimed, less what may go either way. Surfaces are left out."""
    true: Claims = defaultdict(set)
    claimed: Claims = defaultdict(set)
    for video, answer in zip(seen, answers, strict=True):
        uses = [use for use in video.truth.uses if use.object in video.truth.objects]
        sure = {(use.affordance, use.object) for use in uses if use.sure}
        either = {(use.affordance, use.object) for use in uses} - sure
        if any(fact.object == "other" for fact in video.truth.facts):
            either.add(("containable", "other"))  # The poured beads.
        for affordance, name in sure:
            true[affordance].add(f"{video.name} {name}")
        for id_, name in match(video.activity, video.truth).items():
            for affordance in answer[id_] if name in (*video.truth.objects, "other") else ():
                if (affordance, name) not in either:
                    claimed[affordance].add(f"{video.name} {id_ if name == 'other' else name}")
    return true, claimed


def measures(seen: Sequence[Seen]) -> Iterator[dict[str, object]]:
    """Yield the errors of each length, over the objects that were found and have it."""
    errors = defaultdict(list)
    for video in seen:
        names = match(video.activity, video.truth)
        for entity in video.activity.entities:
            if label := video.truth.objects.get(names[entity.id]):
                for side, name in enumerate(("length", "width", "height")):
                    errors[name].append(entity.size[side] - label.size[side] if entity.size else np.nan)
                for side, true in enumerate(label.opening or ()):
                    found = entity.opening[side] if entity.opening else np.nan
                    errors[f"opening's {('length', 'width')[side]}"].append(found - true)
    for name, values in errors.items():
        given = 1000 * np.array(values)[~np.isnan(values)]
        row: dict[str, object] = {"measure": name, "objects": len(values), "measured": len(given)}
        figures = (np.median(given), *np.percentile(abs(given), (50, 90))) if len(given) else (None,) * 3
        columns = zip(("bias_mm", "median_error_mm", "90%_within_mm"), figures, strict=True)
        yield row | {column: value and round(value) for column, value in columns}


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.affordances", description=__doc__)
    takes.add_options(parser, "all")
    parser.add_argument("--min-f1", type=float, default=0, help="exit with 1 if an affordance is below this")
    args = parser.parse_args()
    seen = takes.watch_all(args)
    with scratch_graph(None) as (graph, _):
        true, claimed = compare(seen, observed(graph, [video.activity for video in seen]))
    names = (*PLAIN, *SPECIAL)
    for name in names:
        for fault, objects in (
            ("missed", true[name] - claimed[name]),
            ("invented", claimed[name] - true[name]),
        ):
            if objects:
                say(f"{name}, {fault}: {', '.join(sorted(objects))}")
    scores = [AffordanceScore.of(name, true[name], claimed[name]) for name in names if true[name]]
    say(f"\nSimulated, {len(seen)} videos, {'with exact masks' if args.masks else 'from pixels'}")
    print_rows([asdict(score) for score in scores])
    say("")
    print_rows(list(measures(seen)))
    return int(any(score.f1 < args.min_f1 for score in scores))


if __name__ == "__main__":
    run(main)

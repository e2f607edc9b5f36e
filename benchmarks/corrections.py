"""What a correction costs beside storing the video, for a short one and for longer ones.

    python -m benchmarks.corrections [--home FOLDER] [--minutes 0.2 1 6]

It runs a Neo4j of its own, in a scratch folder or else in --home.
"""

import argparse
from collections.abc import Callable
from functools import partial
from pathlib import Path

from affkg import KnowledgeBase
from affkg.cli.output import print_rows
from benchmarks.archive import cost, generated, scratch_graph
from benchmarks.storing import MOVES_AN_HOUR

OTHER_VIDEOS = 20


def measure(kb: KnowledgeBase, server: int, minutes: float) -> list[dict[str, object]]:
    """Store a generated video of about this length, correct it in each way, and remove it."""
    activity = generated(-1, max(2, round(MOVES_AN_HOUR * minutes / 60)), 5, every=1)
    video, episode = activity.video.name, next(one for one in activity.episodes if one.relation == "C")
    first, second, third = [entity.id for entity in activity.entities if entity.kind == "object"][:3]
    terms, at_s = (episode.subject, "C", episode.object or ""), activity.video.seconds(episode.start_frame)
    actions: dict[str, Callable[[], object]] = {
        "store": partial(kb.ingest, activity),
        "change an episode": partial(kb.change_episode, video, terms, at_s=at_s, start_frame=0),
        "add an episode": partial(kb.add_episode, video, first, "tilted", start_frame=1, end_frame=9),
        "merge": partial(kb.merge_entities, video, first, second),
        "delete": partial(kb.delete_entities, video, third),
        "undo": partial(kb.undo_correction, video),
        "explain": partial(kb.explain, video, "pour"),
    }
    costs = {name: cost(action, server) for name, action in actions.items()}
    kb.remove(video)
    size = {"seconds": round(activity.video.frames / activity.video.fps), "episodes": len(activity.episodes)}
    return [
        size | {"action": name, **spent._asdict(), "x store": spent.cpu_s / costs["store"].cpu_s}
        for name, spent in costs.items()
    ]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--home", type=Path)
    parser.add_argument("--minutes", type=float, nargs="+", default=[0.2, 1, 6])
    options = parser.parse_args()
    with scratch_graph(options.home) as (_, server), KnowledgeBase(server.home.parent) as kb:
        # A run-up, in which the server plans the statements. The other videos keep those plans valid.
        kb.ingest(*map(generated, range(OTHER_VIDEOS)))
        measure(kb, server.start().pid, 0)
        print_rows([row for minutes in options.minutes for row in measure(kb, server.start().pid, minutes)])


if __name__ == "__main__":
    main()

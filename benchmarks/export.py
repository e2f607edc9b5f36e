"""What each export costs a video, for more and more of the videos in the graph.

    python -m benchmarks.graph --videos 1000 --steps store learn --home FOLDER
    AFFKG_HOME=FOLDER python -m benchmarks.export [--videos 100 500] [--formats ttl csv ...]

Each export runs in a process of its own, whose peak memory is reported.
"""

import argparse
import json
import resource
import tempfile
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import affkg
from benchmarks.archive import cost

FORMATS = ["ttl", "owl", "jsonld", "graphml", "csv", "npz", "activities"]


def measure(kind: str, count: int) -> dict[str, object]:
    """Export the first videos in one format."""
    with affkg.connect() as kb, tempfile.TemporaryDirectory() as folder:
        rows = kb.cypher("MATCH (v:Affkg:Video) RETURN v.id AS id ORDER BY id LIMIT $count", count=count)
        videos = [row["id"] for row in rows]
        path = Path(folder, kind if kind == "activities" else f"graph.{kind}")
        spent = cost(lambda: kb.export(path, videos), affkg.LocalServer().start().pid, len(videos))
        size = sum(file.stat().st_size for file in Path(folder).rglob("*") if file.is_file())
    return {
        "format": kind,
        "videos": len(videos),
        "wall_ms_a_video": round(1000 * spent.wall_s, 1),
        "cpu_ms_a_video": round(1000 * spent.cpu_s, 1),
        "kb_a_video": round(size / len(videos) / 1000, 1),
        "peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> 10,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--videos", type=int, nargs="+", default=[100, 500])
    parser.add_argument("--formats", nargs="+", choices=FORMATS, default=FORMATS)
    chosen = parser.parse_args()
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as pool:
        for kind in chosen.formats:
            for count in chosen.videos:
                print(json.dumps(pool.submit(measure, kind, count).result()), flush=True)


if __name__ == "__main__":
    main()

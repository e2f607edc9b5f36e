"""What ingesting costs for each second recorded, with more and more jobs, and what a rerun costs.

    python -m benchmarks.workers CLIP [--recordings 4] [--seconds 60] [--jobs 1 2]

CLIP is a short real recording, which is played forth and back at 30 fps. The benchmark runs its own Neo4j.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import affkg
from affkg.ingest.recordings import open_recording
from benchmarks.speed import FPS, forth_and_back

SIZE = "RETURN COUNT { (:Affkg) } AS nodes, COUNT { (:Graphlet) } AS graphlets"


def ingest(folder: Path, home: Path, jobs: int) -> dict[str, float]:
    """Run the command. Its workers' processor time counts, and Neo4j's does not."""
    command = [sys.executable, "-m", "affkg.cli", "ingest", str(folder), f"--fps={FPS}", f"--jobs={jobs}"]
    environment = os.environ | {"AFFKG_HOME": str(home), "NEO4J_URI": ""}
    start, before = time.perf_counter(), resource.getrusage(resource.RUSAGE_CHILDREN)
    subprocess.run(command, env=environment, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return {
        "wall_s": round(time.perf_counter() - start, 1),
        "cpu_s": round(sum(after[:2]) - sum(before[:2]), 1),
        "largest_process_mb": after.ru_maxrss >> 10,
    }


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("clip", type=Path)
    parser.add_argument("--recordings", type=int, default=4)
    parser.add_argument("--seconds", type=int, default=60)
    parser.add_argument("--jobs", type=int, nargs="+", default=[1, 2])
    parser.add_argument(
        "--home", type=Path, help="Use this workspace, whose videos stay, and leave it running."
    )
    chosen = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder, home = Path(scratch, "recordings"), chosen.home or Path(scratch, "home")
        for number in range(chosen.recordings):
            forth_and_back(
                open_recording(chosen.clip), folder / f"take-{number}", chosen.seconds * FPS + number
            )
        try:
            with affkg.connect(home) as kb:
                for jobs in chosen.jobs:
                    (before,) = kb.cypher(SIZE)
                    figures = {"jobs": jobs, "recorded_s": chosen.recordings * chosen.seconds}
                    figures |= ingest(folder, home, jobs)
                    figures |= {key: value - before[key] for key, value in kb.cypher(SIZE)[0].items()}
                    figures["rerun_cpu_s"] = ingest(folder, home, jobs)["cpu_s"]
                    stored = kb.activities([path.name for path in folder.iterdir()])
                    figures["activity_kb"] = (
                        sum(len(activity.model_dump_json()) for activity in stored) // 1000
                    )
                    print(json.dumps(figures), flush=True)
                    for path in folder.iterdir():
                        kb.remove(path.name)
        finally:
            if not chosen.home:
                affkg.LocalServer(home).stop()


if __name__ == "__main__":
    main()

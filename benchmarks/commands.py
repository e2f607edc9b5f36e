"""What every command takes by the clock, from the start of its process to the end.

    python -m benchmarks.commands [--home FOLDER] [--skip demo learn ...] [--runs 3]

The small input is a few generated videos and a simulated recording. The large one is the graph of the
workspace FOLDER, which is only read: commands that write get a copy, restored from its backup, which needs
the disk space for one. `--skip restore` leaves those out. A quick command that can be repeated is given
the best of its runs.
"""

import argparse
import json
import os
import shlex
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from PIL import Image

from affkg.cli.output import note, print_rows
from affkg.ingest.recordings import open_recording
from affkg.kg.server.local import LocalServer
from affkg.renderer.bag import write_bag
from affkg.renderer.motion import STORED, Motion
from benchmarks.archive import generated

FEW = 5
QUICK_S = 5
"""A command that takes longer is run once."""
TAB = "<Tab>"
ALONE = [
    "--help",
    f"query objects --affordance {TAB}",
    "query",
    "inspect clip.bag",
    "extract clip.bag -o clip.json",
]
READS = [
    "db status",
    "db browser --no-open",
    "cypher 'RETURN 1'",
    "query videos",
    "query timeline --video {video}",
    "query similar --object {id}",
    *(f"query objects --affordance supportable --format {style}" for style in ("table", "json", "csv")),
    "evaluate --labels labels.csv",
    *(f"export graph.{suffix}" for suffix in ("csv", "npz", "ttl")),
    "export video.json --video {video}",
    "report",
    "db backup graph.backup --replace",
]
RESTORE = "db restore graph.backup --replace"
WRITES = [
    RESTORE,
    "ingest new.json",
    "ingest ./new.json",  # is stored by now
    "ingest clip.bag",
    "label {id} thing",
    "derive",
    "learn",
    "learn --no-train",
    "train",
    "predict clip.png",
    "remove new",
]
ONCE = {
    RESTORE,
    "ingest new.json",
    "ingest clip.bag",
    "remove new",
    "db start",
    "db stop",
    "demo",
    "demo --stop",
}


class Bench:
    """Runs commands in a folder of inputs, and keeps their times by command and by size of input."""

    def __init__(self, folder: Path, skipped: list[str], runs: int) -> None:
        self.folder, self.skipped, self.runs = folder, skipped, runs
        self.times: dict[str, dict[str, float | None]] = {}

    def run(self, home: Path, command: str) -> tuple[float, subprocess.CompletedProcess[str]]:
        """Return the seconds that a command takes in a workspace, and how it ended."""
        unset = ("NEO4J_", "PYTHONDONTWRITEBYTECODE", "PYTHONUNBUFFERED")
        variables = {name: value for name, value in os.environ.items() if not name.startswith(unset)}
        variables["AFFKG_HOME"], words = str(home), shlex.split(command)
        if TAB in words:
            variables |= {"_AFFKG_COMPLETE": "complete_bash", "COMP_CWORD": str(len(words))}
            variables["COMP_WORDS"], words = f"affkg {command.removesuffix(TAB)}", []
        start = time.perf_counter()
        done = subprocess.run(
            [sys.executable, "-m", "affkg.cli", *words],
            env=variables,
            cwd=self.folder,
            capture_output=True,
            text=True,
        )
        return time.perf_counter() - start, done

    def time(self, home: Path, size: str, commands: list[str], **names: str) -> None:
        """Time each command that is not skipped. One that fails is reported, and has no time."""
        for command in filter(self.wanted, commands):
            times: list[float] = []
            while len(times) < (1 if command in ONCE else self.runs) and min(times, default=0) < QUICK_S:
                seconds, done = self.run(home, command.format_map(names))
                if done.returncode:
                    note(f"{size}: {command}: FAILED: {done.stderr.strip()}")
                    break
                times.append(seconds)
            else:
                note(f"{size}: {command}: {min(times):.2f} s")
            self.times.setdefault(command, {})[size] = None if done.returncode else min(times)

    def wanted(self, command: str) -> bool:
        return command == "--help" or set(command.split()).isdisjoint(self.skipped)

    def example(self, home: Path) -> dict[str, str]:
        """Return a video and an object of a graph for commands to name, and write a label for them."""
        done = self.run(home, "query objects --affordance holdable --limit 1 --format json")[1]
        (row,) = json.loads(done.stdout or sys.exit(done.stderr))
        video, _, thing = row["id"].partition("/")
        (self.folder / "labels.csv").write_text(f"video,object,affordance\n{video},{thing},holdable\n")
        return {"video": video, "id": shlex.quote(row["id"])}

    def small(self) -> None:
        home = self.folder / "small"
        try:
            self.time(home, "small", [*ALONE, "demo", "demo --stop", "db start"])
            for command in ("ingest few", "learn"):
                self.run(home, command)[1].check_returncode()
            self.time(home, "small", [*READS, *WRITES, "db stop"], **self.example(home))
        finally:
            LocalServer(home / "demo").stop()
            LocalServer(home).stop()

    def large(self, home: Path) -> None:
        server, copy = LocalServer(home), self.folder / "copy"
        was_running = server.status()
        (self.folder / "graph.backup").unlink(missing_ok=True)
        try:
            self.time(home, "large", [] if was_running else ["db start"])
            names = self.example(home)
            self.time(home, "large", READS, **names)
        finally:
            if not was_running:
                server.stop()
        if self.wanted(RESTORE) and (self.folder / "graph.backup").exists():
            try:
                LocalServer(copy).start()
                self.time(copy, "large", [*WRITES, "db stop"], **names)
            finally:
                LocalServer(copy).stop()


def write_inputs(folder: Path) -> None:
    for seed in range(FEW):
        generated(seed).save(folder / "few" / f"{seed}.json")
    new = generated(10**9)
    new.model_copy(update={"video": new.video.model_copy(update={"name": "new"})}).save(folder / "new.json")
    write_bag(Motion.load(min(STORED.glob("*.npz"))), folder / "clip.bag")
    Image.fromarray(next(open_recording(folder / "clip.bag").frames()).color).save(folder / "clip.png")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--home", type=Path)
    parser.add_argument(
        "--skip", nargs="+", default=[], metavar="WORD", help="leave out commands with the word"
    )
    parser.add_argument("--runs", type=int, default=3)
    chosen = parser.parse_args()
    if chosen.home and not (chosen.home / "neo4j").is_dir():
        parser.error(f"{chosen.home} is not a workspace with a graph")
    with tempfile.TemporaryDirectory() as folder:
        bench = Bench(Path(folder), chosen.skip, chosen.runs)
        write_inputs(bench.folder)
        bench.small()
        if chosen.home:
            bench.large(chosen.home.resolve())
    unit, rows = bench.times["--help"]["small"], []
    for command, times in bench.times.items():
        rows.append({"affkg": command})
        for size in ("small", "large")[: 1 + bool(chosen.home)]:
            seconds = times.get(size)
            rows[-1] |= {f"{size}, s": seconds and round(seconds, 2)}
            rows[-1] |= {f"{size} / --help": seconds and round(seconds / unit, 1)}
    print_rows(rows)
    sys.exit(any(None in times.values() for times in bench.times.values()))


if __name__ == "__main__":
    main()

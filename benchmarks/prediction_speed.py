"""Time `affkg predict` as a whole process: python -m benchmarks.prediction_speed DATA."""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from affkg.cli.output import print_rows
from simulator.script import run


def timed(*arguments: object) -> dict[str, object]:
    """Run `affkg predict` in an empty workspace, and return its objects, seconds and CPU seconds."""
    command = [sys.executable, "-m", "affkg.cli", "predict", "--format", "json", *map(str, arguments)]
    with tempfile.TemporaryDirectory() as home:
        environment = {name: text for name, text in os.environ.items() if name != "NEO4J_URI"}
        start, used = time.perf_counter(), sum(os.times()[2:4])
        rows = json.loads(subprocess.check_output(command, env=environment | {"AFFKG_HOME": home}))
        wall_s, cpu_s = time.perf_counter() - start, sum(os.times()[2:4]) - used
    return {"objects": len({row["object"] for row in rows}), "wall s": wall_s, "CPU s": cpu_s}


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.prediction_speed", description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of tabletops/")
    folder = parser.parse_args().data / "tabletops"
    cases = {
        "a box": (folder / "rgb/learn44.png", "--box", "228,280,290,365"),
        "colour": (folder / "rgb/learn44.png",),
        "depth": (folder / "rgb/learn44.png", "--depth", folder / "depth/learn44.png"),
        "colour, more objects": (folder / "rgb/learn33.png",),
    }
    print_rows([{"given": given} | timed(*arguments) for given, arguments in cases.items()])


if __name__ == "__main__":
    run(main)

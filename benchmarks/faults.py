"""How many of a seeded series of faults leave damage.

    python -m benchmarks.faults [--seed 0] [--only kill_affkg ...] [--home FOLDER]

It runs a Neo4j of its own, in a scratch folder or else in --home, whose graph it ERASES. Linux only.
"""

import argparse
import random
import sys
import tempfile
from collections import Counter, defaultdict
from itertools import cycle, islice
from pathlib import Path

from affkg.cli.output import print_rows
from affkg.errors import AffkgError
from benchmarks.archive import scratch_graph
from benchmarks.fault_injection.bench import JOBS, FaultBench

_EACH_JOB = [(name,) for name in JOBS]
MIX = {
    "kill_affkg": (114, _EACH_JOB),
    "server_goes_away": (30, _EACH_JOB),
    "two_at_once": (20, [("ingest", "ingest"), ("learn in batches", "ingest")]),
    "kill_download": (14, [()]),
    "backup_disk_fills": (6, [()]),
    "wrong_password": (3, _EACH_JOB),
    "old_server": (3, _EACH_JOB),
    # Each of the rest costs a start of Neo4j.
    "kill_neo4j": (6, _EACH_JOB),
    "neo4j_disk_fills": (2, [("ingest",), ("restore",)]),
    "kill_first_start": (2, [()]),
}
"""How often each fault strikes, and the jobs that it strikes in turn."""


def inflict(bench: FaultBench, faults: list[str], seed: int) -> dict[str, Counter[str]]:
    outcomes: dict[str, Counter[str]] = defaultdict(Counter)
    for fault in faults:
        times, jobs = MIX[fault]
        for number, names in enumerate(islice(cycle(jobs), times)):
            try:
                outcome = detail = getattr(bench, fault)(random.Random(f"{seed} {fault} {number}"), *names)
            except (AssertionError, AffkgError) as error:
                outcome, detail = "damage", f"DAMAGE: {error}"
            outcomes[fault][outcome] += 1
            print(fault, number, *names, detail, file=sys.stderr, flush=True)
    return outcomes


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--only", nargs="+", choices=MIX, default=list(MIX))
    parser.add_argument("--home", type=Path)
    options = parser.parse_args()
    with scratch_graph(options.home) as (graph, server), tempfile.TemporaryDirectory() as scratch:
        outcomes = inflict(FaultBench(graph, server, Path(scratch)), options.only, options.seed)
    outcomes["all"] = sum(outcomes.values(), Counter())
    print_rows(
        [
            {
                "fault": fault,
                "times": counts.total(),
                **{key: counts[key] for key in ("undone", "done", "damage")},
            }
            for fault, counts in outcomes.items()
        ]
    )
    sys.exit(bool(outcomes["all"]["damage"]))


if __name__ == "__main__":
    main()

"""Score perception, from pixels, on simulated scenes: python -m benchmarks.simulated --seeds 100 101."""

import argparse

from affkg.cli.output import say
from benchmarks import takes
from benchmarks.scoring import Score, score
from simulator.script import run


def main() -> int:
    parser = argparse.ArgumentParser("python -m benchmarks.simulated", description=__doc__)
    takes.add_options(parser, "relations")
    parser.add_argument("--min-f1", type=float, default=0, help="exit with 1 below this macro F1")
    args = parser.parse_args()
    results = []
    for seen in takes.watch(args):
        results.append(result := score(seen.activity, seen.truth))
        say(f"{seen.name:24}{result.macro_f1:.3f}  {'; '.join(result.faults) or 'right'}")
    total, right = sum(results, Score()), sum(not result.faults for result in results)
    say(f"Simulated, {len(results)} clips, {right} with no fault: {total}")
    return int(total.macro_f1 < args.min_f1)


if __name__ == "__main__":
    run(main)

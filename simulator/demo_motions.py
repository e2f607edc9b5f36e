"""Regenerate the motions that `affkg demo` films: python -m simulator.demo_motions."""

from affkg.cli.output import say
from affkg.renderer.motion import STORED, Motion
from simulator.script import run
from simulator.stage import Variant
from simulator.take import shoot

FPS = 10
TAKES = {
    "simulated-put-in": ("put-in", 3, Variant(robot=False)),
    "simulated-robot-put-in": ("put-in", 4, Variant(robot=True)),
    "simulated-stack": ("stack", 2, Variant(robot=False)),
}


def motions() -> dict[str, Motion]:
    """Play the demo's scenes."""
    return {name: shoot(*take).motion(FPS) for name, take in TAKES.items()}


def main() -> None:
    for name, motion in motions().items():
        motion.save(STORED / f"{name}.npz")
        say(f"Wrote {name}.npz: {len(motion)} frames.")


if __name__ == "__main__":
    run(main)

"""What each network costs on a recording's first frame: `python -m benchmarks.networks RECORDING`."""

import sys
from collections.abc import Callable
from statistics import median

from affkg.ingest.networks import Networks
from affkg.ingest.networks.body_parts import resize_to_patches
from affkg.ingest.recordings import ReadOptions, open_recording
from affkg.ingest.sampling import working_camera
from benchmarks.timing import cpu_ms


def report(name: str, work: Callable[[], object]) -> None:
    """Print the CPU time of the first call, which loads the network, and of later ones."""
    costs = cpu_ms(work, 11)
    print(f"{name}: {costs[0]:.0f} ms at first, then {median(costs[1:]):.1f} ms")


if __name__ == "__main__":
    recording, networks = open_recording(sys.argv[1], ReadOptions(fps=1)), Networks(device="cpu")
    (frame,) = recording.frames([0], working_camera(recording.camera))
    report("people", lambda: networks.people(frame.color))
    report("encode", lambda: networks.encode(frame.color))
    embedding = networks.encode(frame.color)
    report("segment", lambda: networks.segment(embedding, [100, 100, 160, 160]))
    report("patches", lambda: networks.patches(resize_to_patches(frame.color)))
    report("encode_tile", lambda: networks.sam.encode_tile(frame.color))
    found, tile = (
        networks.sam.segment(embedding, [100, 100, 160, 160])[0],
        networks.sam.encode_tile(frame.color),
    )
    report("memorize", lambda: networks.sam.memorize(tile, found.logits > 0, found.pointer))
    memory = networks.sam.memorize(tile, found.logits > 0, found.pointer)
    report("propagate", lambda: networks.sam.propagate(tile, memory, [memory] * 2))
    report("describe", lambda: networks.describe(frame.color))

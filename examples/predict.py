"""Train on a table, and say what the things in a frame afford. Usage: python examples/predict.py RECORDING"""

import sys
from pathlib import Path

import affkg
from affkg.ingest.recordings import open_recording

recording = open_recording(sys.argv[1])
frame, camera = next(recording.frames()), recording.camera

with affkg.connect() as kb:
    for score in kb.train(table=Path(__file__).with_name("things.csv"), folds=2).scores:
        print(score)
    found = kb.predict(frame.color, frame.depth, intrinsics=(camera.fx, camera.fy, camera.cx, camera.cy))
    for thing in found.objects:
        print(
            thing.object,
            {estimate.affordance: round(estimate.probability, 2) for estimate in thing.affordances},
        )

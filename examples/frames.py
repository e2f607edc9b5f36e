"""Feed frames from memory, with a recording for a camera. Usage: python examples/frames.py RECORDING"""

import sys

import affkg
from affkg.ingest.recordings import open_recording

recording = open_recording(sys.argv[1])
camera = recording.camera

frames = affkg.Frames((camera.fx, camera.fy, camera.cx, camera.cy), name="live")
for frame in recording.frames():
    frames.add(frame.color, frame.depth, frame.time_ns / 1e9)

with affkg.connect() as kb:
    for outcome in kb.ingest(frames):
        if outcome.stored:
            print(*kb.story(outcome.stored.video), sep="\n")

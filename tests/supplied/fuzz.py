"""Fuzzing the readers of tracks and masks. Any exception but an `InputError` is a fault.

uv pip install atheris
python -m tests.supplied.fuzz -max_total_time=60
"""

import io
import json
import logging
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris
import numpy as np
from PIL import Image

with atheris.instrument_imports(include=["affkg"]):
    from affkg.errors import InputError
    from affkg.ingest.perception.supplied.label_images import LabelImages
    from affkg.ingest.perception.supplied.tracks import read_tracks
    from affkg.ingest.relations.image_boxes import relate_boxes

from tests.supplied.stage import record
from tests.supplied.test_tracks import MOT, coco


def written(write):
    write(buffer := io.BytesIO())
    return buffer.getvalue()


LABELS = np.arange(12, dtype=np.uint8).reshape(3, 4)
PNG = written(lambda file: Image.fromarray(LABELS).save(file, "PNG"))
SEEDS = [
    ("boxes", MOT.encode()),
    ("boxes", b"frame;track_id;x1;y1;x2;y2;conf;label\n1;-1;1,5;2;30;40;0,9;cup\n"),
    ("boxes", json.dumps(coco(lambda frame: {"frame_id": frame, "width": 160})).encode()),
    ("boxes", json.dumps(coco(lambda frame: {"file_name": f"{frame}.png"})).encode()),
    ("labels.json", b'{"1": "table", "cup": 2, "#ff8000": {"name": "claw", "kind": "hand"}}'),
    ("1.png", PNG),
    ("1.png", written(lambda file: Image.fromarray(LABELS).save(file, "TIFF"))),
    ("1.npy", written(lambda file: np.save(file, LABELS))),
]


def read(data):
    name = SEEDS[data[0] % len(SEEDS)][0] if data else "boxes"
    (file := masks / name).write_bytes(data[1:])
    with suppress(InputError):
        if name == "boxes":
            relate_boxes(recording, read_tracks(file, recording))
        else:
            list(LabelImages(masks, recording).frames([0, 1], recording.camera))
    file.unlink()


if __name__ == "__main__":
    logging.disable()
    with tempfile.TemporaryDirectory() as scratch:
        recording = record(Path(scratch) / "clip", 4)
        masks, corpus = Path(scratch) / "masks", Path(scratch) / "corpus"
        masks.mkdir()
        corpus.mkdir()
        (masks / "0.png").write_bytes(PNG)
        for place, (_, seed) in enumerate(SEEDS):
            (corpus / str(place)).write_bytes(bytes([place]) + seed)
        atheris.Setup([*sys.argv, str(corpus)], read)
        atheris.Fuzz()

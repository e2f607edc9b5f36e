"""What the service's tests share: a small recording, and waiting for jobs."""

import json

import numpy as np
from PIL import Image

from affkg.activity import Activity
from tests.kg.activities import PUT_IN, document

BOXES = {
    "table": (0, 150, 320, 240),
    "bin": (200, 90, 290, 190),
    "toy": (40, 130, 80, 170),
    "hand": (20, 60, 70, 120),
}


def recorded(folder, episodes=PUT_IN):
    """Write 40 frames whose red is 6 times their number, and return an activity of them."""
    for stream in ("rgb", "depth"):
        (folder / stream).mkdir(parents=True)
    (folder / "intrinsics.json").write_text(
        json.dumps({"fx": 300, "fy": 300, "cx": 160, "cy": 120, "fps": 10})
    )
    for frame in range(40):
        Image.new("RGB", (320, 240), (6 * frame, 90, 90)).save(folder / f"rgb/{frame:03}.png")
        Image.fromarray(np.full((240, 320), 900, np.uint16)).save(folder / f"depth/{frame:03}.png")
    content = document(episodes, folder.name, width=320, height=240, source=str(folder))
    for entity in content["entities"]:
        entity["track"] = [[frame, *BOXES[entity["id"]]] for frame in range(40)]
    return Activity.model_validate(content)


def ok(response):
    assert response.is_success, response.text
    return response.json()


def refused(response, status):
    """Return the message of a refusal with this status."""
    assert response.status_code == status, response.text
    return response.json()["error"]


def stored(http, activity):
    """Store an activity, and return its video's id."""
    return ok(http.post("videos", json=activity.model_dump(mode="json")))["video"]


def finished(http, started, state="done"):
    """Return the job that a response has started, once it has ended in this state."""
    job = ok(started)
    while job["state"] in ("queued", "running"):
        job = ok(http.get(f"jobs/{job['id']}", params={"wait_s": 30}))
    assert job["state"] == state, job
    return job

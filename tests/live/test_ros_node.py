"""The ROS 2 example's callbacks, on standard messages and against a real server."""

import json
import runpy
from pathlib import Path
from types import SimpleNamespace

import pytest

from affkg import ServeOptions, WebServer
from affkg.ingest.recordings import open_recording
from tests.robots.messages import camera_info, image

NODE = Path(__file__).parents[2] / "examples" / "ros_node.py"


def test_every_frame_is_sent_when_the_clock_is_set_back(graph, recordings):
    recording, now, errors = open_recording(recordings / "b.bag"), SimpleNamespace(s=0.0), []
    with WebServer(ServeOptions(port=0)) as web:
        node = runpy.run_path(str(NODE))["Client"](web.url, web.token, errors.append, lambda: now.s)
        assert "No images" in node.on_remember(None, SimpleNamespace()).message
        for frame in recording.frames():
            now.s, stamp_ns = frame.time_ns / 1e9, frame.time_ns + 10**18 - 10**11 * (frame.index > 5)
            pair = image(frame.color[..., ::-1], "bgr8", stamp_ns), image(frame.depth, "32FC1", stamp_ns)
            node.on_images(*pair, camera_info(recording.camera))
        response = node.on_remember(None, SimpleNamespace())
        assert (errors, response.success) == ([], True), response.message
        node.token, token = "wrong", node.token
        node.on_images(*pair, camera_info(recording.camera))
        assert "Bearer" in errors[0]
        node.token = token
        node.close()
    assert json.loads(response.message)[0]["video"].startswith("camera-")
    (video,) = graph.cypher("MATCH (video:Video) RETURN video.frames AS frames, video.fps AS fps")
    assert video == {"frames": recording.frame_count, "fps": pytest.approx(recording.fps, rel=1e-3)}

"""What a recording holds, in plain values."""

from affkg.ingest.recordings.checks import median_depth
from affkg.ingest.recordings.playback import Playback


def describe(recording: Playback) -> dict[str, object]:
    """Return the facts that `affkg inspect` shows. What the recording does not say is None."""
    camera, source, clock = recording.camera, recording.source, recording.clock
    first = next(recording.unchecked_frames(), None)
    median = median_depth(first.depth) if first else None
    depth_width, depth_height = recording.depth_size or (None, None)
    return {
        "name": recording.name,
        "format": source.format,
        "frames": recording.frame_count,
        "selected_frames": len(recording.selection),
        "fps": clock and clock.fps,
        "duration_s": clock and round(clock.duration_s, 3),
        "started": source.started and source.started.isoformat(),
        "task": source.task,
        "camera": source.details.get("camera"),
        "width": camera.width,
        "height": camera.height,
        "fx": camera.fx,
        "fy": camera.fy,
        "cx": camera.cx,
        "cy": camera.cy,
        "distortion": [] if recording.lens.is_pinhole else list(recording.lens.distortion),
        "undistorted": recording.undistorted,
        "depth_width": depth_width,
        "depth_height": depth_height,
        "depth_unit_m": recording.depth_unit,
        "depth_unit_stated": recording.depth_unit and recording.assumed_depth_unit is None,
        "depth_stored_aligned": source.depth_lens is None and not recording.misalignment_px,
        "alignment": _alignment(recording),
        "median_depth_m": median and round(median, 4),
        "skeletons": recording.has_skeletons,
        "up": recording.up and [round(part, 4) + 0.0 for part in recording.up],  # the sum turns -0.0 into 0.0
        "up_source": recording.up_source,
        **source.details,
        "warnings": list(recording.warnings),
    }


def _alignment(recording: Playback) -> str | None:
    """Say how depth is known to be aligned to colour, or how far off it is."""
    if not recording.has_depth:
        return None
    if recording.source.depth_lens:
        return "registered by its calibration"
    if recording.source.aligned or recording.options.aligned:
        return "stated by its format" if recording.source.aligned else "stated by --aligned"
    if recording.misalignment_px is None:
        return "assumed: its edges do not tell"
    if recording.misalignment_px:
        return f"not aligned: its edges are about {recording.misalignment_px:.0f} pixels off"
    return "confirmed by its edges"

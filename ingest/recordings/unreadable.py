"""Files that look like recordings and that affkg does not read, and what to do with each."""

import re
from pathlib import Path

from affkg.ingest.recordings.zip_files import ZIP_MAGIC

ARCHIVE_SUFFIX = re.compile(
    r"\.(zip|7z|rar|tgz|tar(\.(gz|bz2|xz|zstd?))?)$|\.(bag|db3|mcap|h5|hdf5|svo2?)\.(gz|bz2|xz)$",
    re.IGNORECASE,
)

_RECORDERS = {
    "svo2?": ("a ZED recording", "the ZED SDK's SVO export"),
    "oni": ("an OpenNI recording", "OpenNI"),
    "rrf": ("a Royale time-of-flight recording", "the Royale SDK"),
    "xe[fd]": ("a Kinect Studio recording", "the Kinect SDK"),
    "vrs": ("a VRS recording", "the VRS tools"),
    "sens": ("a ScanNet recording", "ScanNet's SensReader"),
    "klg": ("an ElasticFusion log", "its log reader"),
    "rrd": ("a Rerun recording", "the Rerun SDK"),
}
"""By suffix, what a file is and what reads it."""
_REFUSALS = {
    suffix: f"It is {kind}, which affkg does not read. Use {tool} to save rgb/ and aligned depth/ images."
    for suffix, (kind, tool) in _RECORDERS.items()
} | {
    "h26[45]|hevc|mjpe?g": "It is a bare video stream, with no times or depth. Save an MP4 beside depth/.",
    r"tfrecord(-\d+-of-\d+)?": "It is a TFRecord, as of an RLDS data set. Convert it to a LeRobot data set.",
    r"(bag|db3|mcap|mkv|mp4|h5|hdf5|npz|r3d|zip)\.(part|partial|crdownload)": (
        "Its download has not finished. Copy it again."
    ),
}
_PICKLED_EPISODE = re.compile(
    r"(.*[\W_])?(demo|episode|traj|trajectory)s?[\W_]?\d*\.(pkl|pickle)", re.IGNORECASE
)


def refusal_by_name(path: Path) -> str | None:
    """Return the cause and the remedy if a file is named as a format that affkg does not read."""
    if _PICKLED_EPISODE.fullmatch(path.name):
        return (
            "It is a pickle, which could run any code, so it is not opened. Save its arrays as .npz or HDF5."
        )
    named = (
        text for suffix, text in _REFUSALS.items() if re.search(rf"\.({suffix})$", path.name, re.IGNORECASE)
    )
    return next(named, None)


def refusal(path: Path, start: bytes) -> str:
    """Return why a file, which starts with these bytes and which no reader knows, is not read."""
    if start.startswith(b"version https://"):
        return "It is a Git LFS pointer, not the recording. Run `git lfs pull`."
    if named := refusal_by_name(path):
        return named
    if ARCHIVE_SUFFIX.search(path.name) or start.startswith(ZIP_MAGIC):
        return "It is an archive. Unpack it, and give what it holds."
    return (
        "It is not a recording, or its start is damaged. Give a RealSense or ROS bag, an MCAP file, an Azure "
        "Kinect .mkv, a Record3D .r3d, an episode in HDF5, Zarr or .npz, or a recording's folder."
    )

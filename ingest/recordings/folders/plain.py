"""Colour and depth images as people and Open3D save them, in one folder or several."""

from dataclasses import replace
from pathlib import Path

from affkg.errors import RecordingError
from affkg.ingest.read_options import ReadOptions
from affkg.ingest.recordings.folders.calibration_files import (
    CALIBRATION_FOLDER,
    FolderCalibration,
    calibration_files,
    find_calibration,
)
from affkg.ingest.recordings.folders.camera_streams import UNNAMED, FolderCamera, find_cameras, select_camera
from affkg.ingest.recordings.folders.file_source import short_name
from affkg.ingest.recordings.folders.files import entries
from affkg.ingest.recordings.folders.frame_files import FrameFiles
from affkg.ingest.recordings.folders.missing_streams import missing_stream_cause
from affkg.ingest.recordings.folders.paired_source import paired_source
from affkg.ingest.recordings.folders.streams import FileStream, find_streams, holds_other_recordings
from affkg.ingest.recordings.folders.time_files import with_stated_times
from affkg.ingest.recordings.intrinsics import SeveralCamerasError
from affkg.ingest.recordings.source import Source, require_depth
from affkg.ingest.recordings.stream_names import camera_name, camera_words, names_only_a_camera


def matches(folder: Path) -> bool:
    """Tell whether the folder is one recording, with both colour and depth images."""
    streams = find_streams(folder)
    return len({stream.role for stream in streams}) == 2 and not holds_other_recordings(folder, streams)


def has_color(folder: Path) -> bool:
    """Tell whether the folder holds a sequence of colour images."""
    return any(stream.role == "color" and len(stream.files) > 1 for stream in find_streams(folder))


def read(folder: Path, options: ReadOptions, unit: float | None = None) -> Source:
    """Index one camera of the folder. `unit` is the layout's depth unit in metres, if it has one."""
    streams = find_streams(folder)
    cameras = find_cameras(streams)
    if not cameras:
        raise RecordingError(
            missing_stream_cause(folder, "color", {stream.files[0].parent for stream in streams})
            or "The folder holds no colour images. Put them in rgb/ and the depth images in depth/, "
            "or name them like color_0001.png and depth_0001.png."
        )
    camera, calibration = _calibrated_camera(folder, cameras, options)
    if not camera.depth and not options.depth_optional:
        _refuse_without_depth(folder, camera, streams, options)
    frames, warnings = _timed_frames(folder, camera, options)
    source = paired_source(frames, calibration._replace(depth_unit=calibration.depth_unit or unit), options)
    if camera.name != UNNAMED or options.camera:
        source.details["camera"] = camera.name
    if len(cameras) > 1 and not options.camera:
        others = ", ".join(repr(name) for name in cameras if name != camera.name)
        warnings.append(f"Its camera {camera.name!r} is read, since no depth is named for {others}.")
    return replace(source, warnings=warnings + source.warnings)


def files_above(folder: Path) -> list[Path]:
    """Return the calibration files outside the folder that reading it may open."""
    rig = _rig_folder(folder)
    return calibration_files(*_with_calibration_folders([rig])) if rig else []


def _rig_folder(folder: Path) -> Path | None:
    """Return the folder above one that is named like a camera, which may hold all cameras' calibration."""
    return folder.resolve().parent if names_only_a_camera(folder.resolve().name) else None


def _calibrated_camera(
    folder: Path, cameras: dict[str, FolderCamera], options: ReadOptions
) -> tuple[FolderCamera, FolderCalibration]:
    """Choose a camera. If the files name none, `--camera` or the folder's name may, for its calibration."""
    rig: list[Path] = []
    if list(cameras) == [UNNAMED]:
        camera, above = cameras[UNNAMED], _rig_folder(folder)
        try:
            calibration = _calibration(_folders_up(camera.color, folder), UNNAMED, [], options)
            if calibration.lens or not above:
                return select_camera(cameras, options.camera), calibration
        except SeveralCamerasError:
            if not (options.camera or above):
                raise
        name = camera_name(folder.resolve().name) if above else options.camera or UNNAMED
        cameras, rig = {name: camera._replace(name=name)}, [above] if above else []
    camera = select_camera(cameras, options.camera)
    return camera, _calibration([*_folders_up(camera.color, folder), *rig], camera.name, [*cameras], options)


def _calibration(
    folders: list[Path], name: str, cameras: list[str], options: ReadOptions
) -> FolderCalibration:
    folders = _with_calibration_folders(folders[::-1])
    return find_calibration(options, *folders, camera="" if name == UNNAMED else name, other_cameras=cameras)


def _with_calibration_folders(folders: list[Path]) -> list[Path]:
    inner = (path for folder in folders for path in entries(folder, [""]) if path.is_dir())
    return [*folders, *(path for path in inner if CALIBRATION_FOLDER.fullmatch(path.name))]


def _timed_frames(
    folder: Path, camera: FolderCamera, options: ReadOptions
) -> tuple[list[FrameFiles], list[str]]:
    """Return the colour and any depth files with the times that their names, or files beside them, state."""
    streams = [stream for stream in (camera.color, camera.depth) if stream]
    frames, warnings = [FrameFiles.from_names(stream.files) for stream in streams], []
    ends = [int(end) for each in frames if each.counters is not None for end in each.counters[[0, -1]]]
    counted = range(min(ends, default=0), max(ends, default=-1) + 1)
    name = camera_words(camera.name) - {UNNAMED}
    for place, stream in enumerate(streams):
        try:
            frames[place], path = with_stated_times(
                frames[place], stream.role, name, _folders_up(stream, folder), counted
            )
        except RecordingError as error:
            if not options.fps and frames[place].times_ns is None:
                raise RecordingError(f"{error} Or give the rate with --fps.") from error
            warnings.append(f"A file of times is passed over. {error}")
            continue
        if path and (untimed := len(stream.files) - len(frames[place].files)):
            warnings.append(f"{untimed} of its images have no time in {path.name}, and are left out.")
    return frames, list(dict.fromkeys(warnings))


def _folders_up(stream: FileStream, folder: Path) -> list[Path]:
    """Return the folders from the stream's up to the recording's."""
    return [folder / parent for parent in stream.files[0].relative_to(folder).parents]


def _refuse_without_depth(
    folder: Path, camera: FolderCamera, streams: list[FileStream], options: ReadOptions
) -> None:
    if depths := [stream for stream in streams if stream.role == "depth"]:
        raise RecordingError(
            f"The camera {camera.name!r} has no depth: {short_name(depths[0].files[0])} is another camera's. "
            "Choose one that has with --camera, or give a camera's colour and depth files one name."
        )
    used = {stream.files[0].parent for stream in streams}
    for around in reversed(_folders_up(camera.color, folder)):
        if cause := missing_stream_cause(around, "depth", used | {camera.color.files[0].parent.parent}):
            raise RecordingError(cause)
    require_depth(options, "The folder holds colour images but no depth/ folder or depth_0001.png files")

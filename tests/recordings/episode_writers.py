"""Writing a clip as arrays, as a LeRobot data set and as the iPhone apps do, with their libraries."""

import json
import warnings
import zipfile
from contextlib import nullcontext
from fractions import Fraction

import av
import h5py
import liblzfse
import numpy as np
import OpenEXR
import pyarrow as pa
import pyarrow.parquet as pq
import zarr

from simulator.recordings.bag_writers import encoded
from simulator.recordings.scene import matrix
from simulator.recordings.writers import save

STORES = ["a.h5", "a.zarr", "a2.zarr", "a.zarr.zip", "a.npz", "packed.npz"]


def arrays_of(clip, color="rgb", depth="depth"):
    return {color: np.array(clip.colors), depth: np.array(clip.depths)}


def write_store(path, arrays, attributes=None, chunk=2):
    """Write arrays, and attributes by their key, in the format that a name of `STORES` stands for."""
    path.parent.mkdir(parents=True, exist_ok=True)
    arrays = {key: np.asarray(value) for key, value in arrays.items()}
    if path.suffix == ".npz":
        (np.savez_compressed if "packed" in path.name else np.savez)(path, **arrays, **(attributes or {}))
        return path
    is_zarr = ".zarr" in path.name
    with zarr.storage.ZipStore(path, mode="w") if path.suffix == ".zip" else nullcontext(path) as store:
        if is_zarr:
            root = zarr.open_group(store, mode="w", zarr_format=2 if "2" in path.name else 3)
        else:
            root = h5py.File(path, "w")
        for key, values in arrays.items():
            chunks = {"chunks": (min(chunk, len(values)), *values.shape[1:])} if values.ndim > 2 else {}
            if is_zarr:
                root.create_array(key, data=values, **chunks)
            else:
                root.create_dataset(key, data=values, **chunks, compression="lzf" if chunks else None)
        with warnings.catch_warnings(action="ignore"):  # a zip store writes a node's metadata again
            for key, value in (attributes or {}).items():
                node, _, name = key.rpartition("/")
                (root[node] if node else root).attrs[name] = value
        if not is_zarr:
            root.close()
    return path


def write_frames(path, frames, codec="libx264", pixel_format="yuv420p", rate=10, first=0, **options):
    """Write RGB images, or 12-bit codes, as a video whose first frame has the tick `first`."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with av.open(str(path), "w") as container:
        stream = container.add_stream(codec, rate, options={"preset": "veryfast", "crf": "12", **options})
        stream.codec_context.height, stream.codec_context.width = frames[0].shape[:2]
        stream.codec_context.pix_fmt = pixel_format
        for tick, pixels in enumerate(frames, first):
            frame = av.VideoFrame.from_ndarray(pixels, "rgb24" if pixels.ndim == 3 else pixel_format)
            frame.pts, frame.time_base = tick, Fraction(1, rate)
            container.mux(stream.encode(frame))
        container.mux(stream.encode())
    return path


def _quantised(millimetres):
    """LeRobot's default: 12 bits, logarithmic from 0.01 to 10 m after a shift of 3.5 m."""
    share = np.log((millimetres / 1000 + 3.5) / 3.51) / np.log(13.5 / 3.51)
    return np.rint(share * 4095).clip(0, 4095).astype(np.uint16)


def write_lerobot(root, episodes, version="v3.0", storage="video"):
    """Write `{task: {camera: clip}}`. `storage` is `video`, `image`, or `array` for depth as nested lists."""
    joined, features, tables, rows, videos = version == "v3.0", {}, [], [], {}
    for number, (task, cameras) in enumerate(episodes.items()):
        count = len(next(iter(cameras.values())).colors)
        columns = {"timestamp": np.arange(count, dtype=np.float32) / 10, "episode_index": [number] * count}
        row = {"episode_index": number, "tasks": [task], "length": count}
        row |= {"data/chunk_index": 0, "data/file_index": 0} if joined else {}
        for camera, clip in cameras.items():
            for ending, images in (("", clip.colors), ("_depth", clip.depths)):
                key, dtype = (
                    f"observation.images.{camera}{ending}",
                    "video" if storage == "video" else "image",
                )
                shape = [*np.atleast_3d(images[0]).shape]
                features[key] = {"dtype": dtype, "shape": shape, "info": {"is_depth_map": bool(ending)}}
                if storage == "video":
                    name = "{1}/chunk-000/file-000.mp4" if joined else "chunk-000/{1}/episode_{0:06d}.mp4"
                    frames = videos.setdefault(name.format(number, key), [])
                    span = {"from_timestamp": len(frames) / 10, "to_timestamp": (len(frames) + count) / 10}
                    place = span | {"chunk_index": 0, "file_index": 0}
                    row |= {f"videos/{key}/{field}": value for field, value in place.items() if joined}
                    frames += map(_quantised, images) if ending else images
                elif storage == "array" and ending:
                    features[key] = {"dtype": "uint16", "shape": shape[:2]}
                    columns[key] = pa.array(
                        [list(image) for image in images], pa.list_(pa.list_(pa.uint16()))
                    )
                else:
                    columns[key] = [{"bytes": encoded(image, ".png"), "path": None} for image in images]
        tables.append(pa.table(columns))
        rows.append(row)
    for name, frames in videos.items():
        if frames[0].ndim == 2:
            lossless = {"x265-params": "lossless=1:log-level=none:keyint=2", "preset": "ultrafast"}
            write_frames(root / "videos" / name, frames, "libx265", "gray12le", **lossless)
        else:
            write_frames(root / "videos" / name, frames, g="5")
    (root / "data/chunk-000").mkdir(parents=True)
    if joined:
        chunk = "chunk-{chunk_index:03d}/file-{file_index:03d}"
        paths = {"data_path": f"data/{chunk}.parquet", "video_path": f"videos/{{video_key}}/{chunk}.mp4"}
        pq.write_table(pa.concat_tables(tables), root / "data/chunk-000/file-000.parquet", len(tables[0]))
        (root / "meta/episodes/chunk-000").mkdir(parents=True)
        pq.write_table(pa.Table.from_pylist(rows), root / "meta/episodes/chunk-000/file-000.parquet")
    else:
        chunk, episode = "chunk-{episode_chunk:03d}", "episode_{episode_index:06d}"
        paths = {"data_path": f"data/{chunk}/{episode}.parquet"}
        paths["video_path"] = f"videos/{chunk}/{{video_key}}/{episode}.mp4"
        for number, table in enumerate(tables):
            pq.write_table(table, root / f"data/chunk-000/episode_{number:06d}.parquet")
        save(root / "meta/episodes.jsonl", "\n".join(map(json.dumps, rows)))
    features["timestamp"] = {"dtype": "float32", "shape": [1]}
    info = {"codebase_version": version, "fps": 10, "chunks_size": 1000, "features": features, **paths}
    save(root / "meta/info.json", json.dumps(info))
    return root


def write_stray(folder, clip, seconds, poses, depth_step=1):
    """Write Stray Scanner's folder. `poses` are rows of x, y, z, qx, qy, qz, qw."""
    write_frames(folder / "rgb.mp4", clip.colors, rate=60, first=-1)
    lines = ["timestamp, frame, x, y, z, qx, qy, qz, qw"]
    for index, depth in enumerate(clip.depths):
        depth = depth[::depth_step, ::depth_step]
        save(folder / f"depth/{index:06}.png", depth)
        save(folder / f"confidence/{index:06}.png", np.full(depth.shape, 2, np.uint8))
        lines.append(", ".join(map(str, [seconds[index], f"{index:06}", *poses[index]])))
    save(folder / "odometry.csv", "\n".join(lines) + "\n")
    save(folder / "camera_matrix.csv", "\n".join(", ".join(map(str, row)) for row in matrix(clip.camera)))
    save(folder / "imu.csv", "timestamp, a_x, a_y, a_z, alpha_x, alpha_y, alpha_z\n")
    return folder


def write_record3d(path, clip, exr=False, **fields):
    """Write an `.r3d` file, or else a folder: unpacked, or the EXR + JPG export."""
    camera, files = clip.camera, {}
    metadata = {
        "w": camera.width,
        "h": camera.height,
        "fps": clip.fps,
        "K": matrix(camera).T.ravel().tolist(),
    }
    files["metadata.json" if exr else "metadata"] = json.dumps(metadata | fields).encode()
    for index, (_, color, depth) in enumerate(clip):
        metres = np.where(depth, depth / 1000, np.nan).astype(np.float32)
        files[f"{'rgb' if exr else 'rgbd'}/{index}.jpg"] = encoded(color, ".jpg")
        if exr:
            (path / "depth").mkdir(parents=True, exist_ok=True)
            OpenEXR.File({"type": OpenEXR.scanlineimage}, {"R": metres}).write(
                str(path / f"depth/{index}.exr")
            )
        else:
            files[f"rgbd/{index}.depth"] = liblzfse.compress(metres.tobytes())
            files[f"rgbd/{index}.conf"] = liblzfse.compress(np.full(depth.shape, 2, np.uint8).tobytes())
    if path.suffix == ".r3d":
        with zipfile.ZipFile(path, "w") as archive:
            for name, data in files.items():
                archive.writestr(name, data)
    else:
        for name, data in files.items():
            save(path / name, data)
    return path

"""Finding the episodes of an `ArrayStore`, and the arrays of each."""

import posixpath
import re
from collections import deque
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from affkg.errors import RecordingError
from affkg.ingest.recordings.arrays.roles import image_keys
from affkg.ingest.recordings.arrays.store import ArrayStore, StoredArray, join

EPISODE_NAME = re.compile(
    r"(.*[\W_])?(demo(nstration)?|ep(isode)?|traj(ectory)?|rollout|take|trial|run|seq(uence)?)[\W_]?\d+",
    re.IGNORECASE,
)

_EPISODE_LIST = re.compile(r"(.*/)?(data|demos|episodes|trajectories)|", re.IGNORECASE)
"""A group whose members are episodes even if they are named by a number alone."""
_MAX_DEPTH, _MAX_NODES, _MAX_EPISODES = 8, 20_000, 1_000_000


@dataclass(frozen=True)
class StoredEpisode:
    """Where an episode lies in its store."""

    group: str = ""
    rows: range | None = None
    """Its part of the arrays, where episodes follow each other in them."""


@dataclass
class Listing:
    """What lies below a group, apart from episodes. All by key."""

    arrays: dict[str, StoredArray] = field(default_factory=dict)
    groups: list[str] = field(default_factory=list)
    episodes: list[str] = field(default_factory=list)
    unusable: list[str] = field(default_factory=list)
    """For each array that cannot be read, its key and the reason."""


def list_group(store: ArrayStore, root: str) -> Listing:
    """List a group. At the top of the store, episodes are noted and not entered."""
    listing, pending, nodes = Listing(), deque([root]), 0
    while pending:
        listing.groups.append(group := pending.popleft())
        for name in store.members(group):
            key = join(group, name)
            if not root and (
                EPISODE_NAME.fullmatch(name) or (name.isdigit() and _EPISODE_LIST.fullmatch(group))
            ):
                listing.episodes.append(key)
                continue
            if (nodes := nodes + 1) > _MAX_NODES:
                raise RecordingError(f"It holds over {_MAX_NODES} arrays. Stack each camera's frames in one.")
            try:
                if array := store.array(key):
                    listing.arrays[key] = array
                elif key.count("/") < _MAX_DEPTH:
                    pending.append(key)
            except RecordingError as error:
                listing.unusable.append(f"{key} {error}")
    return listing


def find_episodes(store: ArrayStore, top: Listing) -> dict[str, StoredEpisode]:
    """Return the episodes by name, in order; or none if the store, listed as `top`, is itself one."""
    if top.episodes and not _is_array(store, top.episodes[0]):
        parents = {posixpath.dirname(key) for key in top.episodes}
        colors, _ = image_keys(top.arrays)
        unnumbered = [
            group
            for group in top.groups[1:]
            if posixpath.dirname(group) in parents and any(key.startswith(f"{group}/") for key in colors)
        ]
        keys = sorted(
            top.episodes + unnumbered, key=lambda key: re.sub(r"\d+", lambda n: n[0].zfill(20), key)
        )
        shared = posixpath.commonpath(parents)
        return {key.removeprefix(shared).lstrip("/"): StoredEpisode(key) for key in keys}
    for key, array in top.arrays.items():
        if posixpath.basename(key) == "episode_ends":
            bounds = pairwise([0, *_episode_ends(key, array)])
            return {
                f"episode_{number}": StoredEpisode("", range(*span)) for number, span in enumerate(bounds)
            }
    return {}


def list_episode(store: ArrayStore, episode: StoredEpisode) -> Listing:
    """List an episode that is a group."""
    try:
        if store.array(episode.group) is None:
            return list_group(store, episode.group)
    except RecordingError as error:
        raise RecordingError(f"{episode.group} {error}.") from error
    raise RecordingError(
        f"{episode.group} is a single array. Save an episode as a group of colour and depth."
    )


def _is_array(store: ArrayStore, key: str) -> bool:
    try:
        return store.array(key) is not None
    except RecordingError:
        return False


def _episode_ends(key: str, array: StoredArray) -> list[int]:
    if len(array.shape) == 1 and array.dtype.kind in "iu" and array.rows <= _MAX_EPISODES:
        ends = array.read(slice(None)).astype(np.int64)
        if (np.diff(ends, prepend=0) >= 0).all():
            return list(ends.tolist())
    raise RecordingError(f"{key} is not an ascending list of frame counts. Save it again.")

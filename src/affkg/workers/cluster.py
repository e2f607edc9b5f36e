"""Workers on a Ray cluster: an actor for each core, with a part of a GPU where there is one."""

import logging
import os
import socket
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from importlib.metadata import version
from importlib.util import find_spec
from typing import Any
from urllib.parse import urlsplit

from affkg.errors import InputError
from affkg.ingest.options import Device, ExtractOptions
from affkg.workers.pool import WorkerLostError
from affkg.workers.task import thread_limits

WORKERS_A_GPU = 4
"""Most of the work is on the processor, so one worker would leave a GPU idle."""
WORKER_BYTES = 5 * 2**29
_CLIENT = "ray://"


@dataclass(frozen=True)
class WorkerSlot:
    """Where a worker is to run."""

    node: str | None
    gpu: bool


def worker_slots(nodes: Sequence[Mapping[str, Any]], device: Device, count: int | None) -> list[WorkerSlot]:
    """Return `count` slots on the nodes that `ray.nodes()` lists, or as many as fit. GPUs come first.

    Those beyond what fits have no node, and wait for the cluster to grow.
    """
    found = []
    for node in (node for node in nodes if node["Alive"]):
        resources = node["Resources"]
        fit = int(min(resources.get("CPU", 0), max(1, resources.get("memory", 0) // WORKER_BYTES)))
        gpus = 0 if device == "cpu" else int(resources.get("GPU", 0) * WORKERS_A_GPU)
        found += [
            (rank >= gpus, rank, node["NodeID"])
            for rank in range(min(fit, gpus) if device == "cuda" else fit)
        ]
    chosen = [WorkerSlot(node, not plain) for plain, _, node in sorted(found)]
    if not (wanted := count or len(chosen)):
        raise InputError(
            f"The cluster has no node with a {'GPU' if device == 'cuda' else 'core'}. Add one, "
            "or, if it grows on demand, ask for workers with --jobs."
        )
    return (chosen + [WorkerSlot(None, device == "cuda")] * wanted)[:wanted]


def check(address: str) -> None:
    """Raise `InputError` at once if Ray is not installed, or nothing answers at the address."""
    if find_spec("ray") is None:
        raise InputError("--ray needs Ray. Install it on every machine with: pip install 'affkg[ray]'")
    if address == "auto":
        return
    try:
        parts = urlsplit("//" + address.removeprefix(_CLIENT))
        if not (parts.hostname and parts.port):
            raise ValueError(address)
        socket.create_connection((parts.hostname, parts.port), timeout=5).close()
    except ValueError as error:
        raise InputError(
            f"--ray cannot be {address!r}. Give HOST:PORT of the head node, or auto on one of its machines. "
            "For this machine alone, use --jobs."
        ) from error
    except OSError as error:
        raise InputError(
            f"No Ray cluster answers at {address}: {error}. Start it, or correct --ray."
        ) from error


@contextmanager
def connected(address: str, device: Device, count: int | None) -> Iterator[list[RayWorker]]:
    """Yield a cluster's workers, which start when first called. A program's own connection is kept."""
    os.environ["RAY_USAGE_STATS_ENABLED"] = "0"
    import ray

    joining = not ray.is_initialized()
    try:
        if joining:
            ray.init(address, logging_level=logging.ERROR, log_to_driver=False)
    except Exception as error:  # Ray has no class of its own for these
        raise InputError(
            f"Cannot join the Ray cluster at {address}: {' '.join(str(error).split()):.300} "
            "Check that it is running, with the same versions of Ray and Python."
        ) from error
    try:
        yield [RayWorker(slot) for slot in worker_slots(ray.nodes(), device, count)]  # type: ignore[no-untyped-call]
    finally:
        if joining:
            ray.shutdown()


class Extractor:
    """The actor."""

    def __init__(self, release: str) -> None:
        if version("affkg") != release:
            raise InputError(f"{socket.gethostname()} has affkg {version('affkg')}, not {release}")
        os.environ.update(thread_limits(1))

    def call(self, function: Callable[..., Any], *arguments: object) -> Any:
        return function(*arguments)


class RayWorker:
    """An actor in a slot, or elsewhere if that node is gone."""

    def __init__(self, slot: WorkerSlot) -> None:
        self._slot = slot
        self._actor: Any = None
        self._lock, self._closed = threading.Lock(), False

    def call(self, function: Callable[..., Any], *arguments: object) -> Any:
        import ray

        try:
            return ray.get(self._request(function, *arguments))
        except Exception as error:  # a lost connection comes as one of many classes
            self._kill()
            cause = [line.strip() for line in str(error).splitlines() if line.strip()] or [repr(error)]
            raise WorkerLostError(
                f'Ray says "{cause[-1]:.200}". Check the machines\' affkg and memory'
            ) from error

    def adapt(self, options: ExtractOptions) -> ExtractOptions:
        """Keep a worker off GPUs that Ray has not given it."""
        return options if self._slot.gpu else replace(options, device="cpu")

    def close(self) -> None:
        self._closed = True
        self._kill()

    def _request(self, *call: object) -> Any:
        import ray
        from ray.util.scheduling_strategies import NodeAffinitySchedulingStrategy

        with self._lock:
            if self._closed:  # a call after `ray.shutdown` would start a cluster of its own
                raise WorkerLostError("it was stopped")
            if self._actor is None:
                node = self._slot.node
                actors: Any = ray.remote(Extractor)
                self._actor = actors.options(
                    num_cpus=1,
                    num_gpus=self._slot.gpu / WORKERS_A_GPU,
                    scheduling_strategy=NodeAffinitySchedulingStrategy(node, soft=True)
                    if node
                    else "DEFAULT",
                ).remote(version("affkg"))
            return self._actor.call.remote(*call)

    def _kill(self) -> None:
        import ray

        with self._lock:
            actor, self._actor = self._actor, None
            if actor is not None:
                with suppress(Exception):  # the cluster itself may be gone
                    ray.kill(actor)

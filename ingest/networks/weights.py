"""Where the networks' weights come from: Hugging Face by name, or a folder that the user names."""

import os
import shlex
import shutil
import time
from dataclasses import dataclass
from pathlib import Path

from affkg import settings
from affkg.errors import ModelError
from affkg.files import atomic_write
from affkg.progress import Progress, no_progress

_DAY_S = 24 * 3600


@dataclass(frozen=True)
class Checkpoint:
    """Files of one Hugging Face repository, at the commit `revision`."""

    repository: str
    revision: str
    files: tuple[str, ...] = ("config.json", "model.safetensors")
    optional: bool = False
    """Whether affkg goes on without it. After a failed download, the hub is then left alone for a day."""

    @property
    def name(self) -> str:
        """The subfolder that holds the files in a user's model folder."""
        return self.repository.partition("/")[2]

    def version(self, models: Path | None) -> str:
        """Return a text that changes with the weights, without reading or downloading them."""
        if models is None:
            return self.revision
        files = [(self.locate(models) / name).resolve() for name in self.files]
        return repr([(str(file), file.stat().st_size, file.stat().st_mtime_ns) for file in files])

    def locate(self, models: Path | None) -> Path:
        """Return the folder that holds the files, downloading them unless `models` is given.

        Raises:
            ModelError: The files are not in `models`, or cannot be downloaded.
        """
        if models is None:
            return self._download_at_most_daily() if self.optional else self.download()
        folder = models / self.name
        for name in self.files:
            if not (folder / name).is_file():
                raise ModelError(f"{folder / name} is missing. Fetch it with: {self.command(models)}")
        return folder

    def _download_at_most_daily(self) -> Path:
        failure = settings.cache() / "networks" / f"{self.name}.failed"
        if not (failure.is_file() and 0 <= time.time() - failure.stat().st_mtime < _DAY_S):
            try:
                return self.download()
            except ModelError as error:
                with atomic_write(failure) as draft:
                    draft.write_text(first_line(error.__cause__ or error), encoding="utf-8")
        raise ModelError(
            f"{self.repository} could not be downloaded, and is tried again in a day or when "
            f"{failure} is deleted. --models DIR can supply it."
        )

    def download(self) -> Path:
        """Return the folder in Hugging Face's cache. Files that are there already cost no request."""
        configure_hub()
        from huggingface_hub import hf_hub_download

        try:
            files = [hf_hub_download(self.repository, name, revision=self.revision) for name in self.files]
        except Exception as error:  # The hub's client lets its HTTP library's errors through.
            raise ModelError(
                f"Cannot download {self.repository} from Hugging Face: {first_line(error)}\n"
                "Check the connection and try again. Or, on a machine that has one, run "
                f"`{self.command(Path('DIR'))}`, copy DIR here and pass --models DIR."
            ) from error
        return Path(files[0]).parent

    def command(self, models: Path) -> str:
        """Return the shell command that fetches the pinned files into a model folder."""
        options = "--revision", self.revision, "--local-dir", str(models / self.name)
        return shlex.join(["hf", "download", self.repository, *self.files, *options])


DETR = Checkpoint("facebook/detr-resnet-50", "1d5f47bd3bdd2c4bbfa585418ffe6da5028b4c0b")
SAM = Checkpoint("facebook/sam2.1-hiera-tiny", "de431c4043854a71d8101e17995dfe596bf101a5")
SAM_SIZE = (512, 512)
"""The width and height to which SAM's input is stretched."""
TILE_SIDE = 256
"""The same for the tiles in which it tracks."""
MASK_AGES, POINTER_AGES = 7, 16
"""How many time codes SAM has for the masks that it remembers, and for the pointers."""
DINO = Checkpoint("facebook/dinov2-small", "ed25f3a31f01632728cabb09d1542f84ab7b0056")
DINO_PATCH = 14
"""The side of one of DINOv2's patches, in pixels."""
DINO_SIDE = 12 * DINO_PATCH
"""The width and height at which DINOv2 sees an object's picture."""
POSE = Checkpoint(
    "opencv/pose_estimation_mediapipe",
    "8cd55743af63a8578effaf144a68cb58f6450fe9",
    ("pose_estimation_mediapipe_2023mar.onnx",),
    optional=True,
)
SIGLIP = Checkpoint(
    "google/siglip2-base-patch16-224",
    "75de2d55ec2d0b4efc50b3e9ad70dba96a7b2fa2",
    ("model.safetensors", "tokenizer.json"),
)
SIGLIP_SIDE, SIGLIP_PATCH = 224, 16
"""The side of the square that SigLIP 2 sees, and of one of its patches, in pixels."""
CHECKPOINTS = SAM, DINO, DETR, SIGLIP, POSE


def download_models(folder: Path | str, progress: Progress = no_progress) -> list[str]:
    """Fill a folder for `--models` with every network at its pinned revision.

    Returns:
        A message for each optional network that could not be had.

    Raises:
        ModelError: Another network cannot be downloaded.
        InputError: The folder cannot be written.
    """
    missing = []
    for done, checkpoint in enumerate(CHECKPOINTS, 1):
        try:
            source = checkpoint.download()
        except ModelError as error:
            if not checkpoint.optional:
                raise
            missing.append(str(error))
        else:
            for name in checkpoint.files:
                with atomic_write(Path(folder, checkpoint.name, name)) as draft:
                    shutil.copyfile(source / name, draft)
        progress("Downloading the networks", done, len(CHECKPOINTS))
    return missing


def configure_hub() -> None:
    """Turn off Hugging Face's telemetry. Its libraries read their settings when first imported."""
    os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
    for name in ("HF_HUB_ETAG_TIMEOUT", "HF_HUB_DOWNLOAD_TIMEOUT"):
        # A timeout of years, set to mean none, overflows the poll of the hub's HTTP library.
        if os.environ.get(name, "").isdecimal():
            os.environ[name] = str(min(int(os.environ[name]), _DAY_S))


def first_line(error: BaseException) -> str:
    """Return the gist of a library's error."""
    return str(error).strip().partition("\n")[0] or type(error).__name__

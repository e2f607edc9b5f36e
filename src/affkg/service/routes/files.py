"""The files that the server may read: those in the named folders, and uploads."""

import os
from typing import Annotated

from fastapi import APIRouter, Header, Request
from pydantic import BaseModel, Field

from affkg.api.folders import is_plain_text
from affkg.errors import InputError
from affkg.service.context import Served
from affkg.service.replies import JsonBody, binary
from affkg.service.uploads import Upload

router = APIRouter(tags=["files"])

_MOST_ENTRIES = 2000


class FolderEntry(BaseModel):
    """A file or a folder."""

    name: str
    path: str
    is_folder: bool


class FolderListing(BaseModel):
    """What a folder holds, folders first. `more` counts what was left out."""

    entries: list[FolderEntry]
    more: int = 0


class UploadRequest(JsonBody):
    """An upload that is about to be sent."""

    bytes: Annotated[int, Field(ge=0)] = 0
    """Of all its files, so that too large a one is refused before it is sent."""


@router.get("/files")
def list_files(service: Served, path: str | None = None) -> FolderListing:
    """List a folder, or with no path the folders that the server was started with."""
    if path is None:
        named = [
            str(folder) for folder in service.folders.folders if folder != service.uploads.folder.resolve()
        ]
        return FolderListing(entries=[FolderEntry(name=name, path=name, is_folder=True) for name in named])
    try:
        with os.scandir(service.folders.path(path)) as found:
            entries = [
                FolderEntry(name=entry.name, path=entry.path, is_folder=entry.is_dir())
                for entry in found
                if is_plain_text(entry.name)
                and not entry.name.startswith(".")
                and (not entry.is_symlink() or service.folders.holds(entry.path))
            ]
    except OSError as error:
        raise InputError(f"Cannot list {path}: {error.strerror}. Give a folder.") from error
    entries.sort(key=lambda entry: (not entry.is_folder, entry.name))
    return FolderListing(entries=entries[:_MOST_ENTRIES], more=len(entries[_MOST_ENTRIES:]))


@router.post("/uploads", status_code=201)
async def create_upload(body: UploadRequest, service: Served) -> Upload:
    """Make a folder to upload files to."""
    return service.uploads.create(body.bytes)


@router.get("/uploads")
async def list_uploads(service: Served) -> list[Upload]:
    """List the uploads. They are kept until they are deleted, since videos are played from them."""
    return service.uploads.all()


@router.put(
    "/uploads/{upload}/{name:path}", openapi_extra={"requestBody": binary("application/octet-stream")}
)
async def upload_file(
    upload: str,
    name: str,
    request: Request,
    service: Served,
    content_length: Annotated[int, Header(include_in_schema=False)] = 0,
) -> Upload:
    """Send one file, as the body. Its name may have folders, such as `clip/rgb/0.png`."""
    return await service.uploads.add(upload, name, content_length, request.stream())


@router.delete("/uploads/{upload}", status_code=204)
async def delete_upload(upload: str, service: Served) -> None:
    """Delete an upload. Videos that were made from it stay, but cannot be played."""
    await service.uploads.delete(upload)

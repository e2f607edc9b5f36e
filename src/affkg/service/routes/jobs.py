"""Following and cancelling long work."""

import asyncio
import time
from dataclasses import replace
from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import FileResponse

from affkg.service.context import Served
from affkg.service.jobs import Job
from affkg.service.replies import binary

router = APIRouter(prefix="/jobs", tags=["jobs"])

_LONGEST_WAIT_S = 60
_POLL_S = 0.05


@router.get("")
def list_jobs(service: Served) -> list[Job]:
    """List the jobs since the server started, newest first and without their results."""
    return [replace(job, result=None) for job in service.jobs.all()]


@router.get("/{job}")
async def get_job(
    job: str,
    service: Served,
    wait_s: Annotated[float, Query(ge=0, le=_LONGEST_WAIT_S, description="Wait so long for its end.")] = 0,
) -> Job:
    """Say how far a job has come, or what came of it."""
    deadline = time.monotonic() + wait_s
    while not (found := service.jobs.get(job)).is_over and time.monotonic() < deadline:
        await asyncio.sleep(_POLL_S)
    return found


@router.delete("/{job}")
def cancel_job(job: str, service: Served) -> Job:
    """Stop a job at once. Videos that it has finished stay, and nothing is half written."""
    return service.jobs.cancel(job)


@router.get("/{job}/file", response_class=FileResponse, responses={200: binary("application/octet-stream")})
def get_job_file(job: str, service: Served) -> FileResponse:
    """Fetch what a job has written. Several files come as a zip archive."""
    file = service.jobs.file(job)
    return FileResponse(file, media_type="application/octet-stream", filename=file.name)

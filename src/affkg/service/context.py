"""What the routes work with."""

from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

from fastapi import Depends, Request

from affkg import settings
from affkg.api.folders import AllowedFolders
from affkg.api.knowledge_base import KnowledgeBase
from affkg.api.limits import LimitedQueries
from affkg.api.playing import SourceCache
from affkg.ingest.options import ExtractOptions
from affkg.service.jobs import JobRunner
from affkg.service.options import ServeOptions
from affkg.service.streams import StreamRegistry
from affkg.service.tokens import Token
from affkg.service.uploads import UploadStore


class Service:
    """One run of the server. Its own files are in the workspace's `service` folder."""

    def __init__(self, options: ServeOptions, workspace: Path | None) -> None:
        home = (workspace or settings.workspace()).absolute() / "service"
        home.mkdir(0o700, parents=True, exist_ok=True)
        self.options, self.token = options, Token(home / "token")
        self.uploads = UploadStore(home / "uploads", int(options.max_upload_gib * 2**30))
        self.folders = AllowedFolders([*options.folders, self.uploads.folder])
        self.kb = KnowledgeBase(workspace)
        self.queries = LimitedQueries(self.kb, options.max_rows, options.max_query_s)
        self.sources = SourceCache(self.kb, self.folders, options.models, options.device)
        self.streams = StreamRegistry()
        self.jobs = JobRunner(workspace, self.folders, home / "jobs")

    @property
    def networks(self) -> dict[str, Any]:
        """The keywords that say where the networks come from and run."""
        return {"models": self.options.models, "device": self.options.device}

    def extract_options(self, given: ExtractOptions) -> ExtractOptions:
        """Check a client's options, and add the server's where those say nothing."""
        checked = self.folders.options(given)
        device = self.options.device if given.device == "auto" else given.device
        return replace(checked, models=checked.models or self.options.models, device=device)

    def close(self) -> None:
        """End the jobs and the streams, and disconnect."""
        self.jobs.close()
        self.streams.close()
        self.kb.close()


async def _service(request: Request) -> Service:
    service: Service = request.app.state.service
    return service


Served = Annotated[Service, Depends(_service)]

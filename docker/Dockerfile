# Build from the repository's root: docker build -f docker/Dockerfile -t affkg .
FROM python:3.14 AS build
# Another index to take packages from, such as the one with PyTorch's smaller builds for CPUs.
ARG PIP_EXTRA_INDEX_URL
WORKDIR /source
COPY pyproject.toml constraints.txt README.md LICENSE ./
COPY scripts scripts
COPY src src
COPY cli cli
COPY ingest ingest
COPY kg kg
COPY queries queries
RUN python -m venv /opt/affkg && scripts/install-gensim /opt/affkg/bin/python \
    && /opt/affkg/bin/pip install --no-cache-dir --constraint constraints.txt .

FROM python:3.14-slim
RUN apt-get update && apt-get install -y --no-install-recommends libgomp1 && rm -rf /var/lib/apt/lists/*
COPY --from=build /opt/affkg /opt/affkg
# Open to any user id, so that the container can run as the owner of the recordings.
RUN useradd --uid 1000 affkg && install -d -m 1777 /workspace /cache /data
ENV PATH=/opt/affkg/bin:$PATH USER=affkg HOME=/cache AFFKG_HOME=/workspace AFFKG_CACHE=/cache/affkg
USER 1000
WORKDIR /data
ENTRYPOINT ["affkg"]
CMD ["--help"]

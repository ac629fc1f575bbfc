# Build from the top of the repository, with --target cogfront or --target tower.
# BASE needs python3 (3.11 or later) with venv and, for tower, either sbcl or apt.
ARG BASE=python:3.11-slim-bookworm

FROM ${BASE} AS build
RUN python3 -m venv /opt/cogfront
WORKDIR /source
COPY . .
# Once deploy/fetch-wheels has run, the build needs no network.
RUN if ls deploy/wheels/*.whl >/dev/null 2>&1; then export PIP_NO_INDEX=1 PIP_FIND_LINKS=/source/deploy/wheels; fi \
    && /opt/cogfront/bin/pip install --quiet --no-cache-dir --disable-pip-version-check --constraint requirements.lock .

FROM ${BASE} AS cogfront
COPY --from=build /opt/cogfront /opt/cogfront
RUN install -d -o 10001 -g 10001 /store
# Numba, SBCL and Matplotlib cache under HOME, so only /tmp has to be writable, whoever the user is.
# A container sees all its host's cores, however few it may use, so it starts with one slot.
ENV PATH=/opt/cogfront/bin:$PATH HOME=/tmp COGFRONT_SLOTS=1
WORKDIR /tmp
USER 10001:10001
ENTRYPOINT ["cogfront"]
CMD ["--help"]

FROM cogfront AS tower
USER 0
RUN command -v sbcl || { apt-get update && apt-get install -y --no-install-recommends sbcl && rm -rf /var/lib/apt/lists/*; }
USER 10001:10001
CMD ["worker", "tower"]

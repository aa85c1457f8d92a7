# JupyterLab with the notebooks, and the l2d command. docs/docker.md has the commands.
ARG BASE=docker.io/library/python:3.15.1-slim-trixie

# Debian's Go only fetches the pinned one, which it checks against Go's checksum database.
FROM ${BASE} AS toolchain
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates golang-go \
 && mv "$(GOTOOLCHAIN=go1.27.5 go env GOROOT)" /usr/local/go

FROM ${BASE} AS lab
RUN apt-get update && apt-get install --yes --no-install-recommends ca-certificates gcc libc6-dev libstdc++6 make tini \
 && rm -r /var/lib/apt/lists/* \
 && useradd --create-home --uid 1000 l2d && install -d -o l2d -g l2d /l2d /l2d/out /data
COPY --from=toolchain /usr/local/go /usr/local/go
ENV PATH=/l2d/bin:/l2d/docker/bin:/usr/local/go/bin:/usr/local/bin:/usr/bin:/bin \
    GOTOOLCHAIN=go1.27.5 GOEXPERIMENT=simd L2D_DATA=/data PIP_NO_CACHE_DIR=1 \
    PJRT_PLUGIN_LIBRARY_PATH=/l2d/bin:/home/l2d/.local/lib/go-xla/nvidia
USER l2d
WORKDIR /l2d

# The tools first, so that editing the library does not install them again.
COPY --chown=l2d:l2d Makefile go.mod go.sum ./
COPY --chown=l2d:l2d tools tools
RUN make xla jupyter .tools/gopls && go clean -cache -modcache && go mod download

# Running the notebooks checks them, XLA included, and fills the caches that their cells compile from.
COPY --chown=l2d:l2d . .
RUN make build notebooks && go build -o bin/publish ./internal/publish && rm -r out/*

EXPOSE 8888
ENTRYPOINT ["tini", "-g", "--"]
CMD ["lab"]

# The layout that `l2d install-xla cuda` makes, but pinned, and with no GPU needed to build it.
FROM lab AS cuda
ARG NVIDIA=/home/l2d/.local/lib/go-xla/nvidia
RUN .tools/jupyter/bin/pip install --quiet --no-deps --target "$NVIDIA/.." -r docker/requirements-cuda.txt \
 && cd "$NVIDIA" && mv ../jax_plugins/xla_cuda13/xla_cuda_plugin.so pjrt_c_api_cuda_plugin.so && ln -s cu13/bin bin
ENV LD_LIBRARY_PATH=$NVIDIA/cu13/lib:$NVIDIA/cudnn/lib:$NVIDIA/nccl/lib:$NVIDIA/nvshmem/lib \
    NVIDIA_VISIBLE_DEVICES=all NVIDIA_DRIVER_CAPABILITIES=compute,utility
VOLUME /data /l2d/out

# Last, so that it is the default.
FROM lab AS cpu
VOLUME /data /l2d/out

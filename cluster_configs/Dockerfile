# One image for every role: master, worker, history server, service and job submission.
# The stages that never see our sources come first, so editing the code downloads nothing again.

FROM debian:bookworm-slim AS base
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        curl openjdk-17-jre-headless procps python3-venv tini \
    && rm -rf /var/lib/apt/lists/*
ENV PATH=/opt/ringspark/bin:$PATH

FROM base AS spark
ARG SPARK_VERSION=4.3.0
RUN python3 -m venv /opt/ringspark \
    && pip install --no-cache-dir "pyspark[connect]==$SPARK_VERSION"

FROM base AS toolchain
RUN apt-get update \
    && apt-get install -y --no-install-recommends \
        ccache cmake g++ maven ninja-build openjdk-17-jdk-headless \
    && python3 -m venv /opt/ringspark

FROM toolchain AS wheel
WORKDIR /source
COPY . .
RUN --mount=type=cache,target=/root/.m2 --mount=type=cache,target=/root/.cache \
    CMAKE_CXX_COMPILER_LAUNCHER=ccache \
    pip wheel --no-deps --wheel-dir /wheel --config-settings build-dir=/source/build .

FROM spark AS runtime
RUN useradd --uid 185 --user-group --no-create-home --home-dir /tmp ringspark \
    && install -d -m 1777 /var/lib/ringspark \
    && install -d -o ringspark -g ringspark /job/data
# Copied, since Podman's layer cache does not notice when a mounted wheel has changed.
COPY --from=wheel /wheel /wheel
RUN pip install --no-cache-dir /wheel/*.whl
COPY --chmod=755 cluster_configs/entrypoint.sh /usr/local/bin/entrypoint
USER ringspark
WORKDIR /job
ENTRYPOINT ["entrypoint"]
CMD ["--help"]

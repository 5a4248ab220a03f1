# From the root of a clone: docker build --file deploy/Dockerfile --tag glovebox .
# Run it with deploy/seccomp.json, without which Chrome cannot make its sandbox.

FROM golang:1.26-bookworm AS build
WORKDIR /src
COPY .ci/install .ci/install
RUN .ci/install npm
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=container
RUN make build VERSION="$VERSION"

FROM debian:12-slim
RUN apt-get update \
    && apt-get install --yes --no-install-recommends chromium-headless-shell ca-certificates curl tini \
        fonts-liberation fonts-noto-cjk fonts-noto-color-emoji \
    && rm -rf /var/lib/apt/lists/* \
    && useradd --uid 10001 --create-home --home-dir /var/lib/glovebox glovebox
COPY --from=build /src/bin/glovebox /usr/local/bin/glovebox

USER 10001
ENV HOME=/var/lib/glovebox GLOVEBOX_HOME=/var/lib/glovebox
WORKDIR /var/lib/glovebox
VOLUME /var/lib/glovebox
EXPOSE 8931
# tini reaps the processes that Chrome leaves behind.
ENTRYPOINT ["tini", "--", "glovebox"]
CMD ["serve", "--http", "0.0.0.0:8931"]

FROM --platform=$BUILDPLATFORM golang:1.26 AS build
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG TARGETOS TARGETARCH VERSION
RUN GOOS=$TARGETOS GOARCH=$TARGETARCH make build VERSION=$VERSION
# COPY keeps the mode only of what lies inside a folder.
RUN mkdir /skeleton && mkdir -m 1777 /skeleton/tmp

FROM debian:12-slim AS system
COPY --from=build /src/bin/numastash /numastash
ENTRYPOINT ["/numastash"]

FROM system AS python
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates python3 python3-numpy && rm -rf /var/lib/apt/lists/*
USER 65532:65532

FROM system AS java
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates openjdk-17-jdk-headless && rm -rf /var/lib/apt/lists/*
USER 65532:65532

FROM system AS ruby
RUN apt-get update && apt-get install -y --no-install-recommends ca-certificates ruby ruby-concurrent && rm -rf /var/lib/apt/lists/*
USER 65532:65532

# The last stage is the default.
FROM scratch AS static
COPY --from=build /skeleton/ /
COPY --from=build /etc/ssl/certs/ca-certificates.crt /etc/ssl/certs/
COPY --from=build /src/bin/numastash /numastash
USER 65532:65532
ENTRYPOINT ["/numastash"]

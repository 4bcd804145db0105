# A tag such as v1.2.3 publishes the archives, and the images for amd64 and arm64.
# It needs the variables REGISTRY, IMAGE (the full name, without a tag) and REGISTRY_USER, and the secret REGISTRY_PASSWORD.
name: release
on:
  push:
    tags: ["v*"]
permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-go@v5
        with: {go-version: "1.26", check-latest: true}
      - run: make test

  archives:
    needs: test
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/checkout@v4
        with: {fetch-depth: 0}
      - uses: actions/setup-go@v5
        with: {go-version: "1.26", check-latest: true}
      - uses: goreleaser/goreleaser-action@v6
        with: {version: "~> v2", args: release --clean}
        env:
          GITHUB_TOKEN: ${{ secrets.GITHUB_TOKEN }}

  images:
    needs: test
    runs-on: ubuntu-latest
    strategy:
      matrix:
        include:
          - {target: static, suffix: ""}
          - {target: python, suffix: -python}
          - {target: java, suffix: -java}
          - {target: ruby, suffix: -ruby}
    steps:
      - uses: actions/checkout@v4
      - uses: docker/setup-qemu-action@v3
      - uses: docker/setup-buildx-action@v3
      - uses: docker/login-action@v3
        with:
          registry: ${{ vars.REGISTRY }}
          username: ${{ vars.REGISTRY_USER }}
          password: ${{ secrets.REGISTRY_PASSWORD }}
      - id: names
        uses: docker/metadata-action@v5
        with:
          images: ${{ vars.IMAGE }}
          tags: type=semver,pattern={{version}}
          flavor: suffix=${{ matrix.suffix }},onlatest=true
      - uses: docker/build-push-action@v6
        with:
          context: .
          target: ${{ matrix.target }}
          platforms: linux/amd64,linux/arm64
          build-args: VERSION=${{ github.ref_name }}
          tags: ${{ steps.names.outputs.tags }}
          labels: ${{ steps.names.outputs.labels }}
          push: true

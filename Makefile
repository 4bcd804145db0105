VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)
# The Dockerfile's targets are static, python and java.
TARGET ?= static
IMAGE ?= numastash:$(subst static,latest,$(TARGET))
GOLANGCI_LINT ?= golangci-lint

# The real servers that CI tests against. Each has a file in .ci/servers.
SERVICES = minio,postgres,mariadb,mosquitto

.PHONY: build test install-services test-services test-faults lint bench docs image

build:
	CGO_ENABLED=0 go build -trimpath -ldflags '-s -w -X github.com/numastash/numastash/pkg/cli.version=$(VERSION)' -o bin/numastash ./cmd/numastash

# With CRD_DIR=<folder of Numaflow's full CRDs>, the examples and manifests are checked against those too.
test:
	CRD_DIR='$(abspath $(CRD_DIR))' go test ./...
	@for lacking in $$(.ci/interpreters); do echo "SKIPPED: the tests that need $$lacking, which is not installed"; done

install-services:
	.ci/services --install $(SERVICES)

# The same suites against real servers, which .ci/services starts. TEST_KAFKA_BROKERS names a real Kafka.
test-services:
	.ci/services $(SERVICES) go test -count=1 ./pkg/state ./pkg/database/... ./plugins/source/s3 ./plugins/source/jdbc ./plugins/filter/sql ./plugins/sink/jdbc ./plugins/sink/s3 ./test -skip 'TestRun|TestCommands|InTheDocs|RocketMQ|HBase|APISink'

test-faults:
	.ci/services $(SERVICES) go test -count=1 -timeout 30m -v ./test -run NothingIsLost -fault.events 100000

lint:
	go vet ./...
	$(GOLANGCI_LINT) run

# Peers are measured where they are installed: syslog-ng, mlr and jq. It needs GNU time.
bench: build
	go test -p 1 -run '^$$' -bench . -benchtime 300ms -benchmem ./...

docs:
	go test ./test -run TestReferencePages -update

image:
	docker build --target $(TARGET) --build-arg VERSION='$(VERSION)' -t $(IMAGE) .

VERSION ?= $(shell git describe --tags --always --dirty 2>/dev/null)
# The Dockerfile's targets are static, python, java and ruby.
TARGET ?= static
IMAGE ?= numastash:$(subst static,latest,$(TARGET))
GOLANGCI_LINT ?= golangci-lint
# With TAGS= the binary lacks Oracle's driver, and is a fifth smaller.
TAGS ?= oracle

# The real servers that CI tests against. Each has a file in .ci/servers.
SERVICES = rsyslog,minio,postgres,mariadb,mysql,mosquitto,kafka,opensearch,dnsmasq,clickhouse,kubernetes
# With a folder of Numaflow's full CRDs, the examples and manifests are checked against those too.
override CRD_DIR := $(abspath $(CRD_DIR))
export CRD_DIR

.PHONY: build test install-services test-services test-slow-services test-numaflow bench-numaflow test-faults lint lint-page bench profile docs image

build:
	CGO_ENABLED=0 go build -tags '$(TAGS)' -trimpath -ldflags '-s -w -X github.com/numastash/numastash/pkg/cli.version=$(VERSION)' -o bin/numastash ./cmd/numastash

test:
	go test -tags '$(TAGS)' ./...
	go test ./pkg/client/database -run OracleNeedsItsBuildTag
	@for lacking in $$(.ci/interpreters); do echo "SKIPPED: the tests that need $$lacking, which is not installed"; done

install-services:
	.ci/services --install $(SERVICES)

# The same suites against real servers, which .ci/services starts.
test-services:
	.ci/services $(SERVICES) go test -tags '$(TAGS)' -count=1 ./pkg/state ./pkg/client/database/... ./plugins/filter/sql ./plugins/filter/dns ./plugins/filter/opensearch ./plugins/source/cloudtrail ./plugins/source/relp ./plugins/sink/clickhouse \
		$(foreach name,jdbc kafka mqtt opensearch s3 syslog,./plugins/source/$(name) ./plugins/sink/$(name)) ./test -skip 'TestRun|TestCommands|InTheDocs|RocketMQ'

# These take long to install or to start, so CI leaves them out.
test-slow-services:
	.ci/services --install rocketmq,hbase,model
	.ci/services rocketmq go test -count=1 ./plugins/source/rocketmq ./plugins/sink/rocketmq ./test -run RocketMQ
	.ci/services hbase go test -count=1 ./plugins/sink/hbase
	.ci/services model go test -count=1 ./plugins/filter/model
	for version in 7.17.29 8.19.21 9.5.3; do export ELASTICSEARCH_VERSION=$$version; .ci/services --install elasticsearch && \
		.ci/services elasticsearch go test -count=1 $(foreach kind,source filter sink,./plugins/$(kind)/opensearch) || exit; done

# These make a network and mounts for each pod, which a user namespace gives them the right to.
test-numaflow: WORK = -v
bench-numaflow: WORK = -run '^$$' -bench . -benchtime 1x
test-numaflow bench-numaflow: build
	@for program in numaflow numaflow-rs nats-server; do test -x '$(NUMAFLOW_BIN)'/$$program || { \
		echo "$$program is missing: set NUMAFLOW_BIN to a folder with /bin/numaflow and /bin/numaflow-rs of Numaflow's image, and nats-server 2.10 or later" >&2; exit 2; }; done
	NUMAFLOW_BIN='$(abspath $(NUMAFLOW_BIN))' go test -count=1 -timeout 1h -exec 'unshare --map-root-user' ./pkg/numaflow/cluster $(WORK)

test-faults:
	.ci/services minio,kafka,opensearch go test -count=1 -timeout 30m -v ./test -run NothingIsLost -fault.events 100000

lint:
	go vet -tags '$(TAGS)' ./...
	$(GOLANGCI_LINT) run

# It needs TypeScript and Biome, in the versions that .ci/run names.
lint-page:
	cd pkg/internal/tool/studio/page && tsc --project . && biome ci --error-on-warnings

# Peers are measured where they are installed: syslog-ng, rsyslogd (with omelasticsearch), fluent-bit, mlr and jq. It needs GNU time.
bench: build
	go test -p 1 -run '^$$' -bench . -benchtime 300ms -benchmem ./...

# The compiler inlines by this profile. One that is out of date does no harm, but gains less.
profile:
	go test -trimpath ./test/bench -run '^$$' -bench 'Peers|Run$$|Socket|Syslog$$|Bulk$$|Beats' -benchtime 1x -runs 6 -profile '$(CURDIR)/cmd/numastash/default.pgo'

docs:
	go test ./pkg/internal/tool/reference -run TestReferencePages -update

image:
	docker build --target $(TARGET) --build-arg VERSION='$(VERSION)' -t $(IMAGE) .

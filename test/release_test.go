package test

import (
	"strings"
	"testing"

	"github.com/numastash/numastash/test/testkit"
)

// go.mod names the first release of a Go version, which lacks every later security fix.
func TestReleasesAreBuiltWithThePatchedGo(t *testing.T) {
	workflow := testkit.ReadFile(t, repository(t, ".github/workflows/release.yaml"))
	if setups := strings.Count(workflow, "actions/setup-go"); setups == 0 || strings.Count(workflow, "check-latest: true") != setups || strings.Contains(workflow, "go-version-file") {
		t.Errorf("a job does not ask for the latest patch of Go:\n%s", workflow)
	}
}

// run --grpc keeps its sockets there. Nothing here can build the image, so this reads its recipe.
func TestTheEmptyImageHasATemporaryFolder(t *testing.T) {
	build, image, _ := strings.Cut(testkit.ReadFile(t, repository(t, "Dockerfile")), "FROM scratch")
	if !strings.Contains(build, "mkdir -m 1777 /skeleton/tmp") || !strings.Contains(image, "COPY --from=build /skeleton/ /") {
		t.Error("the image has no /tmp that its user can write to")
	}
}

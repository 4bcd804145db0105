package test

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/numastash/numastash/test/testkit"
)

func TestEveryCommandHasHelpWithAnExample(t *testing.T) {
	t.Parallel()
	listed, err := exec.Command("numastash", "__complete", "").Output()
	testkit.Check(t, err)
	count := 0
	for line := range strings.Lines(string(listed)) {
		if name, _, isCommand := strings.Cut(line, "\t"); isCommand {
			help, err := exec.Command("numastash", name, "--help").Output()
			_, example, _ := strings.Cut(string(help), "Examples:\n")
			if count++; err != nil || !strings.Contains(example, "numastash "+name) {
				t.Errorf("%s --help gives %v:\n%s", name, err, help)
			}
		}
	}
	if count < 15 {
		t.Errorf("only these are listed:\n%s", listed)
	}
}

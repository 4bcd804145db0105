package nodetest

import (
	"os"
	"os/exec"
	"testing"
)

// Needs skips a test unless all the programs or files are installed. With TEST_INTERPRETERS=required it fails instead.
func Needs(tb testing.TB, names ...string) {
	tb.Helper()
	for _, name := range names {
		_, asFile := os.Stat(name)
		if _, asProgram := exec.LookPath(name); asFile != nil && asProgram != nil {
			Lacks(tb, name)
		}
	}
}

// Lacks ends a test as [Needs] does for something that is not installed.
func Lacks(tb testing.TB, what string) {
	tb.Helper()
	if os.Getenv("TEST_INTERPRETERS") == "required" {
		tb.Fatalf("%s is not installed", what)
	}
	tb.Skipf("%s is not installed", what)
}

// Request is a typical event of a web server, for benchmarks.
const Request = `{"time":"2026-03-04T05:06:07.000Z","client":"192.0.2.17","method":"GET","path":"/shop/items/4471?colour=green",` +
	`"status":200,"bytes":5120,"seconds":0.042,"agent":"Mozilla/5.0 (X11; Linux x86_64) Gecko/20100101 Firefox/140.0",` +
	`"user":{"id":9007199254740993,"roles":["buyer","reviewer"]},"referrer":"https://shop.example/search?q=green+things"}`

package java_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/java"
)

type variables = map[string]string

const jsonSimple = "/usr/share/java/json-simple.jar" // Debian's libjson-simple-java

func TestCases(t *testing.T) {
	t.Parallel()
	nodetest.Needs(t, "javac")
	nodetest.Run(t, "testdata/cases.yaml", java.Node)
}

func TestClasspath(t *testing.T) {
	t.Parallel()
	nodetest.Needs(t, "javac", jsonSimple)
	nodetest.Run(t, "testdata/json-simple.yaml", java.Node)
}

func TestAFailureCostsOneEvent(t *testing.T) {
	t.Parallel()
	nodetest.Needs(t, "javac")
	mapper := nodetest.Mapper(t, java.Node, variables{"JAVA_TIMEOUT": "6s", "JAVA_OPTS": "-Xmx64m -XX:TieredStopAtLevel=1", "JAVA_SCRIPT": `import java.io.*;
class Deep { int down() { return down() + 1; } }
switch (inputData) {
  case "throw": outputData = "half"; throw new IOException("no");
  case "unset": Thread.currentThread().interrupt(); return;
  case "recurse": new Deep().down();
  case "allocate": outputData = "x".repeat(1 << 30);
  case "exit": System.exit(3);
  case "hang": for (;;);
}
System.out.print("O\0\0\0\1".repeat(50000));
Thread.sleep(1);
outputData = String.format("%s é %.1f ${x}", inputData, 1.5); // the last line`})
	for payload, reason := range map[string]string{
		"throw":    "line 4: java.io.IOException: no",
		"unset":    "did not set outputData",
		"recurse":  "line 2: java.lang.StackOverflowError",
		"allocate": "line 7: java.lang.OutOfMemoryError",
		"exit":     "ended with exit status 3",
		"hang":     "timed out after 6s",
	} {
		out := nodetest.Map(t, mapper, payload, "ü")
		if got := nodetest.Payloads(out); !slices.Equal(got, []string{payload, "ü é 1.5 ${x}"}) || !out[0].Failed() || !strings.Contains(out[0].Reason(), reason) {
			t.Errorf("got %q, because %q and %q; want the reason %q", got, out[0].Reason(), out[1].Reason(), reason)
		}
	}
}

func TestTheHeapsShareHalfOfTheMemory(t *testing.T) {
	t.Parallel()
	nodetest.Needs(t, "javac")
	mapper := nodetest.Mapper(t, java.Node, variables{
		"JAVA_WORKERS": "4", "JAVA_OPTS": "-XX:+UseG1GC -XX:MaxRAM=1g", "JAVA_SCRIPT": `outputData = (Runtime.getRuntime().maxMemory() >> 20) + " MiB";`,
	})
	if got := nodetest.Payloads(nodetest.Map(t, mapper, "a")); got[0] != "128 MiB" {
		t.Errorf("each of four heaps may take %s", got[0])
	}
}

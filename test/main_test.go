// Package test holds the tests that use the binary as a user does.
package test

import (
	"context"
	"errors"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/numastash/numastash/pkg/cli"
	"github.com/numastash/numastash/pkg/conformance"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins"
)

// TestMain puts a numastash on PATH that also has the unreliable nodes below.
func TestMain(m *testing.M) {
	testscript.Main(m, map[string]func(){
		"numastash": func() { os.Exit(cli.Main(append(plugins.Catalog(), fragile, mortal, frail, picky, hasty))) },
	})
}

// fragile panics on the message "panic". On "die" it kills its process, once.
var fragile = node.DefineFilter(node.Info{Name: "fragile"}, func(struct{}, *node.Setup) (node.Filter, error) {
	return node.FilterFunc(func(_ context.Context, e *event.Event) error {
		switch e.Get(event.Path("message")).Text() {
		case "panic":
			panic("a bug")
		case "die":
			if os.Mkdir("died", 0o700) == nil {
				_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
				select {}
			}
		}
		return nil
	}), nil
})

// mortal kills its process when a window closes.
var mortal = node.DefineReducer(node.Info{Name: "mortal"}, func(struct{}, *node.Setup) (node.Reducer, error) {
	return node.Holding(node.TableFunc(func(context.Context, *node.Table, *node.Results) error {
		_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
		select {}
	})), nil
})

// frail gives each window's keys. At the 10,000th it kills its process, unless the folder FRAIL_GRAVE is there.
var frail = node.DefineReducer(node.Info{Name: "frail"}, func(s struct{ Grave string }, _ *node.Setup) (node.Reducer, error) {
	var closed atomic.Int64
	return node.Holding(node.TableFunc(func(_ context.Context, _ *node.Table, out *node.Results) error {
		if closed.Add(1) == 10_000 && os.Mkdir(s.Grave, 0o700) == nil {
			_ = syscall.Kill(os.Getpid(), syscall.SIGKILL)
			select {}
		}
		return out.Emit(out.Raw([]byte(node.JoinKeys(out.Window.Keys))))
	})), nil
})

// picky prints messages. It rejects "bad", never stores "down", and stores "late" at the third attempt.
var picky = node.DefineSink(node.Info{Name: "picky"}, func(_ struct{}, setup *node.Setup) (node.Sink, error) {
	return &pickySink{setup: setup}, nil
})

type pickySink struct {
	setup *node.Setup
	late  int
}

func (s *pickySink) Write(_ context.Context, batch *node.Delivery) error {
	for i, e := range batch.Events {
		text := e.Get(event.Path("message")).Text()
		if text == "late" {
			s.late++
		}
		switch {
		case text == "bad":
			batch.Reject(i, errors.New("it is bad"))
		case text == "down" || text == "late" && s.late < 3:
			batch.Retry(i, errors.New("it is down"))
		default:
			if _, err := s.setup.Stdout.Write([]byte("stored " + text + "\n")); err != nil {
				return err
			}
		}
	}
	return nil
}

func TestCommands(t *testing.T) {
	testscript.Run(t, testscript.Params{Dir: "testdata/commands", RequireExplicitExec: true, Cmds: commandsFor(t)})
}

// Each of these scripts must hold in one process, and over the SDK's sockets.
func TestRun(t *testing.T) {
	for _, grpc := range []string{"false", "true"} {
		t.Run("grpc="+grpc, func(t *testing.T) {
			testscript.Run(t, testscript.Params{
				Dir: "testdata/run", RequireExplicitExec: true, Cmds: commandsFor(t),
				Setup: func(env *testscript.Env) error {
					env.Setenv("GRPC", grpc)
					env.Setenv("TMPDIR", os.TempDir()) // a socket's path must be short
					return nil
				},
				Condition: func(name string) (bool, error) { return name == "grpc" && grpc == "true", nil },
			})
		})
	}
}

func commandsFor(t *testing.T) map[string]func(*testscript.TestScript, bool, []string) {
	commands := maps.Clone(scriptCommands)
	// freeport NAME puts the number of a free port into a variable.
	commands["freeport"] = func(ts *testscript.TestScript, _ bool, args []string) { ts.Setenv(args[0], conformance.FreePort(t)) }
	return commands
}

var scriptCommands = map[string]func(*testscript.TestScript, bool, []string){
	// exits STATUS ARGS… runs numastash, and checks its exit status.
	"exits": func(ts *testscript.TestScript, _ bool, args []string) {
		status := 0
		if exit, ok := errors.AsType[*exec.ExitError](ts.Exec("numastash", args[1:]...)); ok {
			status = exit.ExitCode()
		}
		if strconv.Itoa(status) != args[0] {
			ts.Fatalf("the exit status is %d, want %s", status, args[0])
		}
	},
	// compose FILE [COUNT TEXT]… writes each text so many times. A text may hold Go's escapes.
	"compose": func(ts *testscript.TestScript, _ bool, args []string) {
		var content strings.Builder
		for i := 1; i < len(args); i += 2 {
			count, err := strconv.Atoi(args[i])
			ts.Check(err)
			text, err := strconv.Unquote(`"` + strings.ReplaceAll(args[i+1], `"`, `\"`) + `"`)
			ts.Check(err)
			content.WriteString(strings.Repeat(text, count))
		}
		ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(content.String()), 0o600))
	},
}

// repository returns a path below the repository's root.
func repository(t testing.TB, path string) string {
	t.Helper()
	absolute, err := filepath.Abs(filepath.Join("..", path))
	if err != nil {
		t.Fatal(err)
	}
	return absolute
}

// numastash runs the binary in a folder.
func numastash(t testing.TB, dir string, args ...string) {
	t.Helper()
	command := exec.Command("numastash", args...)
	command.Dir = dir
	if output, err := command.CombinedOutput(); err != nil {
		t.Fatalf("numastash %q: %v\n%s", args, err, output)
	}
}

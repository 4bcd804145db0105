package file

import (
	"errors"
	"os"
	"strings"
	"testing"
)

func TestList(t *testing.T) {
	t.Chdir(t.TempDir())
	errs := []error{os.MkdirAll("logs/old/dir.log", 0o700), os.Symlink("b.log", "logs/current.log"), os.Symlink("..", "logs/old/loop")}
	for _, name := range []string{"logs/b.log", "logs/.swap.log", "logs/a.log", "logs/old/c.log", "copy[1].txt"} {
		errs = append(errs, os.WriteFile(name, nil, 0o600))
	}
	if err := errors.Join(errs...); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		globs []glob
		want  string
	}{
		{[]glob{"logs/*.log"}, "logs/a.log logs/b.log logs/current.log"},
		{[]glob{"logs/**/*.log"}, "logs/a.log logs/b.log logs/current.log logs/old/c.log"},
		{[]glob{"logs/b.log", "./logs/{a,b}.log"}, "logs/b.log logs/a.log logs/b.log"},
		{[]glob{"copy[1].txt"}, "copy[1].txt"},
		{[]glob{"logs"}, "logs is a folder: for its files, write logs/*"},
		{[]glob{"logs/a.log", "log/*"}, "no file matches log/*"},
	} {
		paths, err := list(c.globs)
		got := strings.Join(paths, " ")
		if err != nil {
			got = err.Error()
		}
		if got != c.want {
			t.Errorf("%q gives %q, want %q", c.globs, got, c.want)
		}
	}
}

package ruby

import (
	"embed"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/interpreter"
)

//go:embed host/*.rb
var hostFiles embed.FS

// host joins the files into one program. The last one starts it.
var host = sync.OnceValue(func() string {
	var program []byte
	for _, name := range []string{"libraries", "timestamp", "fields", "event", "steps", "diagnosis", "serve"} {
		text, _ := hostFiles.ReadFile("host/" + name + ".rb") // no test passes without any one of them
		program = append(program, text...)
	}
	return string(program)
})

func (p Pool) language() interpreter.Language {
	return interpreter.Language{
		Target: "ruby", Program: p.Interpreter, Host: host(), Answer: formatTime,
		Args: []string{"-W0", "-EUTF-8", interpreter.HostPath, strconv.Itoa(p.MaxMemoryBytes)},
	}
}

// formatTime serves event.sprintf. The question is a time, a space, and a placeholder such as %{+YYYY}.
func formatTime(question string) (string, error) {
	stamp, placeholder, _ := strings.Cut(question, " ")
	at, err := time.Parse(time.RFC3339Nano, stamp)
	if err != nil {
		return "", err
	}
	template, err := event.ParseTemplate(placeholder)
	if err != nil {
		return "", err
	}
	blank := event.New(event.DefaultLimits)
	blank.ResetText(&event.Message{EventTime: at})
	return template.Render(blank), nil
}

// checkers has one interpreter for each program. They serve the whole process, since import checks each step by itself.
var checkers = struct {
	sync.Mutex
	byProgram map[string]checker
}{byProgram: map[string]checker{}}

type checker struct {
	*interpreter.Pool
	idle *time.Timer
}

const checkerIdleTime = time.Second

// check runs none of the source.
func check(language interpreter.Language, source []byte, setup *node.Setup) error {
	checkers.Lock()
	defer checkers.Unlock()
	c, exists := checkers.byProgram[language.Program]
	if !exists {
		pool, err := interpreter.NewPool(language, 1, setup)
		if err != nil {
			return err
		}
		c = checker{pool, time.AfterFunc(checkerIdleTime, pool.StopIdle)}
		checkers.byProgram[language.Program] = c
	}
	defer c.idle.Reset(checkerIdleTime)
	javaUse, err := c.Check(source)
	if err != nil || len(javaUse) == 0 {
		return err
	}
	option, place, _ := strings.Cut(string(javaUse), " ")
	return config.Wrong(option, fmt.Errorf("%s needs JRuby's Java classes, which are %w: write that part in plain Ruby", place, node.ErrNotHere))
}

// attribute takes the option's name that the host program puts before a mistake.
func attribute(err error) error {
	mistake, isMistake := errors.AsType[interpreter.SnippetError](err)
	if !isMistake {
		return err
	}
	option, text, _ := strings.Cut(string(mistake), " ")
	return config.Wrong(option, errors.New(text))
}

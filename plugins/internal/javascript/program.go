// Package javascript runs a user's script on a list of JSON values: one event's, or a window's.
package javascript

import (
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/dop251/goja"
	"github.com/dop251/goja/ast"
	"github.com/dop251/goja/parser"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/script"
)

const scriptName = "script"

// Program is a compiled script. It is safe for concurrent use.
type Program struct {
	text      string
	code      *goja.Program
	checks    *checks   // nil if it runs only in workers
	reusable  *reusable // nil if each run needs a fresh runtime
	isSlow    atomic.Bool
	variables map[string]string
	timeout   time.Duration
	timedOut  error
	setup     *node.Setup
}

// Compile reads and compiles a node's script. Its errors are attributed to the settings.
func Compile(settings script.Settings, setup *node.Setup) (*Program, error) {
	text, err := settings.Read(setup)
	if text == "" {
		return nil, err
	}
	code, wrong := compile(text)
	checks := checksFor(text)
	p := &Program{
		text: text, code: code, checks: checks, reusable: compileForReuse(text, checks), variables: setup.Variables().Under(event.VariablePrefix),
		timeout: settings.Timeout, timedOut: script.TimedOut(settings.Timeout), setup: setup,
	}
	return p, errors.Join(err, settings.Wrong(wrong))
}

func compile(text string) (code *goja.Program, err error) {
	tree, err := goja.Parse(scriptName, text, parser.WithDisableSourceMaps) // a source map is read from a file
	if err == nil {
		code, err = goja.CompileAST(tree, false)
	}
	if syntax, ok := errors.AsType[*goja.CompilerSyntaxError](err); ok && syntax.File != nil {
		return nil, fmt.Errorf("line %d: SyntaxError: %s", syntax.File.Position(syntax.Offset).Line, syntax.Message)
	} else if err != nil {
		return nil, err
	}
	if last := accidentalResult(tree.Body...); last != nil {
		return nil, fmt.Errorf("line %d: the value of this statement would be the result; end the script with its result, such as dataList;",
			tree.File.Position(int(last.Idx0())-tree.File.Base()).Line)
	}
	return code, nil
}

// accidentalResult finds a last statement whose value nobody means as the result.
// A script that ends in row.tags = [] would drop every event.
func accidentalResult(statements ...ast.Statement) ast.Statement {
	if len(statements) == 0 {
		return nil
	}
	var branches []ast.Statement
	switch last := statements[len(statements)-1].(type) {
	case *ast.EmptyStatement, *ast.FunctionDeclaration, *ast.ClassDeclaration, *ast.VariableStatement, *ast.LexicalDeclaration:
		return accidentalResult(statements[:len(statements)-1]...) // these have no value
	case *ast.BlockStatement:
		return accidentalResult(last.List...)
	case *ast.ForStatement, *ast.ForInStatement, *ast.ForOfStatement, *ast.WhileStatement, *ast.DoWhileStatement:
		return last
	case *ast.ExpressionStatement:
		if assignment, ok := last.Expression.(*ast.AssignExpression); ok {
			if _, toVariable := assignment.Left.(*ast.Identifier); !toVariable {
				return last
			}
		}
	case *ast.IfStatement:
		branches = append(branches, last.Consequent, last.Alternate)
	case *ast.TryStatement:
		branches = append(branches, last.Body)
		if last.Catch != nil {
			branches = append(branches, last.Catch.Body)
		}
	}
	for _, branch := range branches {
		if found := accidentalResult(branch); found != nil {
			return found
		}
	}
	return nil
}

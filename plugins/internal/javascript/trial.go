package javascript

import (
	"errors"
	"regexp"
	"slices"

	"github.com/dop251/goja"

	"github.com/numastash/numastash/plugins/internal/script"
)

// A trial is interrupted between two steps of the script, so it must take no step that could be long or large.

var errOutgrown = errors.New("the run has outgrown its trial")

const maxTrialElements = 10_000

var (
	harmless = regexp.MustCompile(`Array\.isArray|(Object\.prototype\.)?hasOwnProperty\.call`)
	// unbounded finds what no check below covers.
	unbounded = regexp.MustCompile(
		`\b(Array|ArrayBuffer|\w+\d(Clamped)?Array)\b|\*\*|<<|\bas(Int|Uint)N\b` + // a number is a size
			`|\.\s*(apply|call|bind|flat|flatMap)\b|\bString\.raw\b` + // so is any object's length
			`|\bRegExp\b|\(\?<?[=!]|\\[1-9k]` + // patterns from data, and those that backtrack
			`|\b(eval|Function|Proxy|Reflect|Symbol|globalThis|prototype|__proto__|setPrototypeOf|definePropert\w+)\b|\.\s*constructor\b|\]\s*\(` + // a way round the checks
			`|\b(toString|toLocaleString|valueOf|toJSON)\b\s*[^\s(]|\btoLocaleString\b` + // built-ins that call one another
			`|\bdebug\b`) // a second run would log again
	meetsErrors  = regexp.MustCompile(`Error|catch`)
	setsItsText  = regexp.MustCompile(`\.(name|message)\s*=[^=]`)
	setsAnyIndex = regexp.MustCompile(`(\]|\blength)\s*([-+*/%&|^?>]*=[^=]|\+\+|--)|(\+\+|--)\s*[\w$.]+\[|\bassign\b`)
	word         = regexp.MustCompile(`\w+`)
)

var (
	growingStringMethods = []string{"repeat", "padStart", "padEnd", "replace", "replaceAll", "split", "match", "matchAll", "search"}
	// walkingArrayMethods visit every index below the length, which one assignment can raise to billions.
	walkingArrayMethods = []string{
		"concat", "copyWithin", "entries", "every", "fill", "filter", "find", "findIndex", "findLast", "findLastIndex", "forEach", "includes",
		"indexOf", "keys", "lastIndexOf", "map", "reduce", "reduceRight", "reverse", "shift", "slice", "some", "sort", "splice", "toReversed",
		"toSorted", "toSpliced", "unshift", "values", "with",
	}
)

// checks are the built-in methods whose arguments a script's trial must look at. Each costs every run
// some time, so they are only those that the script names.
type checks struct {
	strings, arrays []string
	iteration       bool
}

// checksFor returns nil for a script that can have no trial.
func checksFor(text string) *checks {
	if unbounded.MatchString(harmless.ReplaceAllString(text, "")) || meetsErrors.MatchString(text) && setsItsText.MatchString(text) {
		return nil
	}
	words := word.FindAllString(text, -1)
	named := func(methods []string) []string {
		return slices.DeleteFunc(slices.Clone(methods), func(method string) bool { return !slices.Contains(words, method) })
	}
	c := &checks{strings: named(growingStringMethods)}
	if setsAnyIndex.MatchString(text) {
		c.arrays, c.iteration = named(walkingArrayMethods), true
	}
	return c
}

func (r *run) installChecks() {
	arrays := r.vm.NewArray().Prototype()
	r.throw(arrays.Set("join", r.checked(arrays.Get("join"), isShortJoin))) // every array that becomes text passes here
	for _, name := range r.checks.arrays {
		r.throw(arrays.Set(name, r.checked(arrays.Get(name), hasShortArrays)))
	}
	if r.checks.iteration {
		r.throw(arrays.SetSymbol(goja.SymIterator, r.checked(arrays.GetSymbol(goja.SymIterator), hasShortArrays)))
	}
	for _, name := range r.checks.strings {
		texts := r.vm.ToValue("").ToObject(r.vm).Prototype()
		r.throw(texts.Set(name, r.checked(texts.Get(name), makesShortText)))
	}
}

func (r *run) checked(builtin goja.Value, isSmall func(goja.FunctionCall) bool) func(goja.FunctionCall) goja.Value {
	return func(call goja.FunctionCall) goja.Value {
		if !isSmall(call) {
			r.throw(r.outgrow())
		}
		method, _ := goja.AssertFunction(builtin)
		result, err := method(call.This, call.Arguments...)
		r.throw(err)
		return result
	}
}

// outgrow ends a trial, whatever the script catches.
func (r *run) outgrow() error {
	r.isOutgrown = true
	r.vm.Interrupt(nil)
	return errOutgrown
}

func isLongArray(v goja.Value) bool {
	object, ok := v.(*goja.Object)
	return ok && object.ClassName() == "Array" && object.Get("length").ToInteger() > maxTrialElements
}

func hasShortArrays(call goja.FunctionCall) bool {
	return !isLongArray(call.This) && !slices.ContainsFunc(call.Arguments, isLongArray)
}

func isShortJoin(call goja.FunctionCall) bool {
	array, ok := call.This.(*goja.Object)
	if !ok || array.ClassName() != "Array" || isLongArray(array) {
		return false
	}
	bytes, separator := 0, textLength(call.Argument(0))
	for i := range array.Get("length").ToInteger() {
		bytes += separator + textLength(array.GetIdx(i))
	}
	return bytes <= script.TrialValueBytes
}

// textLength takes the text of any object for too long, since making it is the risk.
func textLength(v goja.Value) int {
	switch v := v.(type) {
	case goja.String:
		return v.Length()
	case *goja.Object:
		return script.TrialValueBytes + 1
	default:
		return 1
	}
}

// makesShortText takes each argument for a factor: as a count, or as a text that is put in for every character.
func makesShortText(call goja.FunctionCall) bool {
	factor := 1.0
	for _, argument := range call.Arguments {
		object, isObject := argument.(*goja.Object)
		if !isObject {
			factor = max(factor, float64(textLength(argument)))
			if !goja.IsBigInt(argument) && argument.ToFloat() > factor {
				factor = argument.ToFloat()
			}
		} else if class := object.ClassName(); class != "RegExp" && class != "Function" {
			return false
		}
	}
	return float64(1+textLength(call.This))*factor <= script.TrialValueBytes
}

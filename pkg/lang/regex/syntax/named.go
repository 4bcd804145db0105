package syntax

import (
	"cmp"
	"strings"
	"sync"
	"unicode"
)

var (
	anyChar    = Set{{0, unicode.MaxRune}}
	notNewline = char('\n').negate()
	hexDigits  = Set{{'0', '9'}, {'A', 'F'}, {'a', 'f'}}
	lineBreaks = Set{{'\n', '\r'}, {0x85, 0x85}, {0x2028, 0x2029}}

	// In Ruby these are ASCII, while POSIX classes and \b are Unicode.
	shorthands = map[rune]Set{
		'd': {{'0', '9'}},
		'h': hexDigits,
		's': {{'\t', '\r'}, {' ', ' '}},
		'w': {{'0', '9'}, {'A', 'Z'}, {'_', '_'}, {'a', 'z'}},
	}
)

var posixClasses = sync.OnceValue(func() map[string]Set {
	lower, upper := setOf(unicode.Ll, unicode.Other_Lowercase), setOf(unicode.Lu, unicode.Other_Uppercase)
	alpha := union(lower, upper, setOf(unicode.L, unicode.Nl, unicode.Other_Alphabetic))
	graph := setOf(unicode.White_Space, unicode.Cc, unicode.Cs, unicode.Cn).negate()
	return map[string]Set{
		"alnum":  union(alpha, setOf(unicode.Nd)),
		"alpha":  alpha,
		"ascii":  {{0, unicode.MaxASCII}},
		"blank":  union(char('\t'), setOf(unicode.Zs)),
		"cntrl":  setOf(unicode.Cc),
		"digit":  setOf(unicode.Nd),
		"graph":  graph,
		"lower":  lower,
		"print":  union(graph, setOf(unicode.Z)),
		"punct":  union(setOf(unicode.P), Set{{'!', '/'}, {':', '@'}, {'[', '`'}, {'{', '~'}}),
		"space":  setOf(unicode.White_Space),
		"upper":  upper,
		"word":   union(alpha, setOf(unicode.M, unicode.Nd, unicode.Pc, unicode.Join_Control)),
		"xdigit": hexDigits,
	}
})

var propertyTables = sync.OnceValue(func() map[string]*unicode.RangeTable {
	tables := map[string]*unicode.RangeTable{}
	for _, named := range []map[string]*unicode.RangeTable{unicode.Properties, unicode.Scripts, unicode.Categories} {
		for name, table := range named {
			tables[looseName(name)] = table
		}
	}
	for alias, name := range unicode.CategoryAliases {
		tables[looseName(alias)] = unicode.Categories[name]
	}
	return tables
})

var (
	nameSeparators = strings.NewReplacer(" ", "", "_", "", "-", "")
	posixAliases   = map[string]string{"alphabetic": "alpha", "lowercase": "lower", "uppercase": "upper", "xposixpunct": "punct"}
)

func looseName(name string) string {
	return strings.ToLower(nameSeparators.Replace(name))
}

// property returns the set that \p{name} stands for.
func property(name string) (set Set, known bool) {
	name = looseName(name)
	if name == "any" {
		return anyChar, true
	}
	if table := propertyTables()[name]; table != nil {
		return setOf(table), true
	}
	set, known = posixClasses()[cmp.Or(posixAliases[name], name)]
	return set, known
}

func setOf(tables ...*unicode.RangeTable) Set {
	var set Set
	add := func(lo, hi, stride rune) {
		if stride == 1 {
			set = append(set, Range{lo, hi})
			return
		}
		for r := lo; r <= hi; r += stride {
			set = append(set, Range{r, r})
		}
	}
	for _, table := range tables {
		for _, r := range table.R16 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
		for _, r := range table.R32 {
			add(rune(r.Lo), rune(r.Hi), rune(r.Stride))
		}
	}
	return union(set)
}

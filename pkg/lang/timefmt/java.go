package timefmt

import (
	"fmt"
	"regexp"
)

// jodaOfJava has the runs of letters that java.time and Joda read differently. "" is one that Joda cannot write.
var jodaOfJava = map[string]string{
	"u": "y", "uu": "yy", "uuuu": "yyyy",
	"Y": "x", "YY": "xx", "YYYY": "xxxx",
	"L": "M", "LL": "MM", "LLL": "MMM", "LLLL": "MMMM",
	"ZZ": "Z", "ZZZ": "Z", "ZZZZZ": "XXX", "xx": "Z", "xxx": "ZZ", "xxxx": "Z", "VV": "ZZZ",
	"x": "", "e": "", "ee": "", "eee": "EEE", "eeee": "EEEE", "ZZZZ": "", "MMMMM": "", "EEEEE": "", "[": "", "]": "",
}

// CompileJava reads a pattern of java.time's DateTimeFormatter. Its weeks are those of ISO 8601.
func CompileJava(pattern string) (*Layout, error) {
	var unknown string
	runs := regexp.MustCompile(quotedText.String() + `|u+|Y+|L+|Z+|x+|V+|e+|M+|E+|\[|\]`)
	layout := runs.ReplaceAllStringFunc(pattern, func(run string) string {
		joda, differs := jodaOfJava[run]
		if !differs {
			return run
		}
		if joda == "" {
			unknown = run
		}
		return joda
	})
	if unknown != "" {
		return nil, fmt.Errorf("time pattern %q: %s is not supported", pattern, unknown)
	}
	return Compile(layout)
}

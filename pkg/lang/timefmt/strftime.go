package timefmt

import (
	"fmt"
	"regexp"
	"strings"
)

var (
	quotedText = regexp.MustCompile(`'[^']*'`)
	directive  = regexp.MustCompile(`%[-_:\d]?[A-Za-z]`)
	// directiveOrWord finds what Joda writes differently.
	directiveOrWord = regexp.MustCompile(directive.String() + `|[A-Za-z]+`)
)

var jodaLetters = map[string]string{
	"Y": "yyyy", "y": "yy", "m": "MM", "b": "MMM", "h": "MMM", "B": "MMMM", "d": "dd", "e": "d", "j": "DDD", "a": "EEE", "A": "EEEE",
	"H": "HH", "k": "H", "I": "hh", "l": "h", "p": "a", "P": "a", "M": "mm", "S": "ss", "f": "SSSSSS", "L": "SSS", "N": "SSSSSSSSS",
	"z": "Z", "Z": "z", "G": "xxxx", "V": "ww", "u": "e", "F": "yyyy-MM-dd", "T": "HH:mm:ss", "R": "HH:mm", "D": "MM/dd/yy",
}

// refuseStrftime names the Joda form of a layout such as %Y-%m-%d, whose letters Joda would read as other fields.
func refuseStrftime(layout string) error {
	if !directive.MatchString(quotedText.ReplaceAllString(layout, " ")) {
		return nil
	}
	if layout == "%s" {
		return fmt.Errorf("time layout %q is strftime's; write UNIX", layout)
	}
	isKnown := true
	joda := directiveOrWord.ReplaceAllStringFunc(layout, func(part string) string {
		if !strings.HasPrefix(part, "%") {
			return "'" + part + "'"
		}
		letters, found := jodaLetters[part[len(part)-1:]]
		isKnown = isKnown && found
		return letters
	})
	if !isKnown {
		return fmt.Errorf("time layout %q is strftime's; write a Joda layout, such as yyyy-MM-dd HH:mm:ss", layout)
	}
	return fmt.Errorf("time layout %q is strftime's; write it in Joda's letters: %s", layout, joda)
}

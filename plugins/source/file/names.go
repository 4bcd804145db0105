package file

import (
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

var compressedExtensions = []string{".gz", ".zst", ".bz2", ".lz4", ".xz"}

// A rotation adds a count or a date to a name, at its end or before its extension.
const rotationSuffix = `(?:\.\d+|[._-]\d{4}-?\d\d(?:[._T-]?\d+)*)`

var (
	suffixAtEnd           = regexp.MustCompile(`^(.+?)` + rotationSuffix + `$`)
	suffixBeforeExtension = regexp.MustCompile(`^(.+?)` + rotationSuffix + `(\.[A-Za-z]+)$`)
)

// withoutCompression returns the path that a compressed file was made from, and any other as it is.
func withoutCompression(path string) string {
	if extension := filepath.Ext(path); slices.Contains(compressedExtensions, extension) {
		return strings.TrimSuffix(path, extension)
	}
	return path
}

func isCompressed(path string) bool {
	return withoutCompression(path) != path
}

// withoutSuffixes makes app.log of app.log.1 and of app.log-20260101.gz.
func withoutSuffixes(name string) string {
	name = withoutCompression(name)
	if !strings.ContainsAny(name[max(len(name)-1, 0):], "0123456789") {
		return name
	}
	if parts := suffixAtEnd.FindStringSubmatch(name); parts != nil {
		return parts[1]
	}
	return name
}

// unrotatedNames returns the names that a rotation may have made this one of, the likelier first.
func unrotatedNames(name string) []string {
	var names []string
	bare := withoutSuffixes(name)
	if parts := suffixBeforeExtension.FindStringSubmatch(bare); parts != nil {
		names = append(names, parts[1]+parts[2])
	}
	if bare != name {
		names = append(names, bare)
	}
	return names
}

// rotationCount is the 2 of app.log.2.gz, or 0.
func rotationCount(path string) int {
	const longest = len(".999") // more digits are a date
	extension := filepath.Ext(withoutCompression(path))
	if len(extension) > longest {
		return 0
	}
	count, _ := strconv.Atoi(strings.TrimPrefix(extension, ".")) // a word counts as 0
	return count
}

// stem is what any name of a log's copy starts with: app.log may become app.old.
func stem(path string) string {
	return strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))
}

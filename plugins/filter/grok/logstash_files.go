package grok

import (
	"cmp"
	"regexp"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/numastash/numastash/pkg/lang/grok"
	"github.com/numastash/numastash/pkg/lang/logstash"
)

// importPatternFiles names just the files whose patterns the filter uses. Those travel with the
// pipeline, and their folders may hold anything, such as the configuration with its passwords.
func importPatternFiles(d *logstash.Draft) {
	folders := slices.Clone(d.Patterns)
	if o := d.Take("patterns_dir"); o != nil {
		for _, folder := range o.Value.AsList() {
			here := d.Paths.Locate(d.Settle(o, folder.Text))
			matches, _ := doublestar.FilepathGlob(here) // Logstash takes a glob too
			if matches == nil {
				matches = []string{here}
			}
			folders = append(folders, matches...)
		}
	}
	glob := cmp.Or(d.Text("patterns_files_glob"), "*")
	d.Take("patterns_files_glob")
	var files []string
	for _, folder := range folders {
		found, err := grok.Files(folder, glob)
		if err != nil {
			d.Note("patterns_dir: " + err.Error() + ", and Logstash would pass over that too; " + logstash.PathsAdvice)
		}
		files = append(files, found...)
	}
	if used := filesInUse(d, files); used != nil {
		d.Default("patterns_dir", "")
		d.Find("patterns_dir").Value = logstash.Value{Kind: logstash.List, Items: used}
	}
}

func filesInUse(d *logstash.Draft, files []string) (used []logstash.Value) {
	if files == nil {
		return nil
	}
	library, definedIn := grok.Builtin(grok.Engine(d.Text("engine")), grok.SchemaOf(d.UsesECS())), map[string]string{}
	for _, file := range files {
		own := grok.Library{}
		if err := own.Load(file, ""); err != nil {
			d.Errorf(d.At, "%s: patterns_dir: %v", d.Title, err)
		}
		for name, pattern := range own {
			library[name], definedIn[name] = pattern, file
		}
	}
	isUsed, isSeen := map[string]bool{}, map[string]bool{}
	reference := regexp.MustCompile(`%\{(\w+)`)
	var visit func(logstash.Value)
	visit = func(v logstash.Value) {
		for _, groups := range reference.FindAllStringSubmatch(v.Text, -1) {
			if name := groups[1]; !isSeen[name] {
				isSeen[name], isUsed[definedIn[name]] = true, true
				visit(logstash.Value{Text: library[name]})
			}
		}
		for _, item := range v.Items {
			visit(item)
		}
		for _, entry := range v.Entries {
			visit(entry.Value)
		}
	}
	for _, o := range d.Options {
		visit(o.Value)
	}
	for _, file := range files {
		if isUsed[file] {
			used = append(used, logstash.Value{Text: file})
		}
	}
	return used
}

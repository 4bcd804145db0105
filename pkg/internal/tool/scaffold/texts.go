package scaffold

import (
	"fmt"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/numastash/numastash/pkg/event"
	y "github.com/numastash/numastash/pkg/internal/sys/yamltree"
	"github.com/numastash/numastash/pkg/internal/tool/detect"
)

func schemaLine(name string) string {
	return "# yaml-language-server: $schema=" + name + "\n"
}

var wildcard = regexp.MustCompile(`[*?\[\]{}\\]`)

func pipelineText(sample string, format *detect.Format) string {
	source := y.Under("path", y.Texts(wildcard.ReplaceAllString(event.ValidText(sample), `\$0`)))
	for _, option := range format.Codec {
		y.Add(source, y.Entry(option.Key, y.Bare(option.Value)))
	}
	steps := y.List()
	addStep := func(filter string, options *yaml.Node) {
		steps.Content = append(steps.Content, y.Under(filter, y.Fitted(options)))
	}
	if format.Parser.Filter != "" {
		addStep(format.Parser.Filter, format.Parser.Options())
	}
	if needsDate(format.Time) {
		addStep("date", y.Under("match", y.Texts(append([]string{format.Time.Field}, format.Time.Formats...)...)))
	}
	return schemaLine(pipelineSchema) + y.Encode(y.Map(
		y.Entry("sources", y.Under("log", y.Under("file", y.Fitted(source)))),
		y.Entry("steps", y.NonEmpty(steps)),
		y.Entry("sinks", y.Under("screen", y.Under("stdout", y.Map()))),
	))
}

func needsDate(t *detect.Time) bool {
	return t != nil && !t.IsAmbiguous && (t.Field != "@timestamp" || t.Formats[0] != "ISO8601" || t.LacksZone)
}

func testText(format *detect.Format) string {
	lines := y.List()
	for _, line := range format.Excerpt {
		lines.Content = append(lines.Content, y.Text(line))
	}
	test := y.Map(y.Pair("name", "the first lines of the sample"), y.Entry("in", lines))
	return schemaLine(testSchema) + y.Encode(y.Under("tests", y.List(test)))
}

// Findings says in sentences what fits the sample, and what is left to the user.
func (r *Result) Findings() []string {
	f := r.Format
	findings := []string{describeFit(f)}
	if f.IsCut {
		findings = append(findings, "Only the start of the sample was read.")
	}
	if !f.IsUTF8 {
		findings = append(findings, "The sample is not in UTF-8: give the source its charset, such as windows-1252.")
	}
	if f.Fits > 0 {
		findings = append(findings, describeTime(f)...)
	}
	return findings
}

func describeFit(f *detect.Format) string {
	if f.Fits == 0 {
		return fmt.Sprintf("Nothing that is built in fits most of the %d lines, so the pipeline passes each on as a message. Add a grok or dissect step.", f.Records)
	}
	unit, readers := "lines", []string{}
	if f.Codec != nil {
		unit, readers = "records", append(readers, "the "+f.Codec[0].Value+" codec")
	}
	if f.Parser.Filter == "grok" {
		readers = append(readers, "the pattern "+f.Parser.Pattern)
	} else if f.Parser.Filter != "" {
		readers = append(readers, "the "+f.Parser.Filter+" filter")
	}
	return fmt.Sprintf("%d of %d %s fit %s", f.Fits, f.Records, unit, strings.Join(readers, " and "))
}

func describeTime(f *detect.Format) []string {
	switch t := f.Time; {
	case t == nil:
		return []string{"No time was found. If the events have one, add a date step."}
	case t.IsAmbiguous:
		return []string{"The field " + t.Field + " may have its day or its month first, so add the date step yourself."}
	case t.LacksZone:
		return []string{fmt.Sprintf("%d have their time in the field %s. It names no zone: give the date step a timezone, unless that is UTC.", t.Fits, t.Field)}
	case f.Parser.Filter == "syslog":
		return []string{"A time that names no zone is taken for UTC, unless you give the syslog step a timezone."}
	default:
		return []string{fmt.Sprintf("%d have their time in the field %s.", t.Fits, t.Field)}
	}
}

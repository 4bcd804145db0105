package pipetest

import (
	"encoding/xml"
	"strconv"
	"strings"
)

// Report is the results of some files, in JUnit's XML.
type Report struct {
	XMLName xml.Name `xml:"testsuites"`
	Suites  []suite  `xml:"testsuite"`
}

type suite struct {
	Name     string     `xml:"name,attr"`
	Tests    int        `xml:"tests,attr"`
	Failures int        `xml:"failures,attr"`
	Errors   int        `xml:"errors,attr"`
	Cases    []testCase `xml:"testcase"`
}

type testCase struct {
	Name    string   `xml:"name,attr"`
	Class   string   `xml:"classname,attr"`
	Line    int      `xml:"line,attr,omitempty"`
	Seconds string   `xml:"time,attr"`
	Failure *problem `xml:"failure"`
	Error   *problem `xml:"error"`
}

type problem struct {
	Message string `xml:"message,attr"`
	Details string `xml:",chardata"`
}

// Add takes in a file's results, and the error of one that could not be run.
func (r *Report) Add(path string, results []Result, err error) {
	s := suite{Name: path}
	for _, result := range results {
		c := testCase{Name: result.Name, Class: path, Line: result.Line, Seconds: strconv.FormatFloat(result.Time.Seconds(), 'f', 3, 64)}
		if result.Problems != nil {
			c.Failure, s.Failures = &problem{result.Problems[0], strings.Join(result.Problems, "\n")}, s.Failures+1
		}
		s.Cases = append(s.Cases, c)
	}
	if err != nil {
		s.Cases, s.Errors = append(s.Cases, testCase{Name: "the file", Class: path, Seconds: "0", Error: &problem{"it cannot be run", err.Error()}}), 1
	}
	s.Tests = len(s.Cases)
	r.Suites = append(r.Suites, s)
}

// XML returns the report.
func (r *Report) XML() ([]byte, error) {
	text, err := xml.MarshalIndent(r, "", "  ")
	return []byte(xml.Header + string(text) + "\n"), err
}

package config

import (
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Scope is where one node finds its options: a container's variables under the node's
// prefix, or a step of a chain.
type Scope struct {
	variables   *Variables
	prefix      string
	step        map[string]*yaml.Node // by option in upper case; nil for a prefix
	known       []string
	reported    map[string]bool
	problems    []error
	takesSecret bool
}

// Scope returns the options that the variables give to a node.
func (v *Variables) Scope(node string) *Scope {
	return &Scope{variables: v, prefix: Prefix(node), reported: map[string]bool{}}
}

// Prefix returns what a node's variables start with.
func Prefix(node string) string {
	return strings.ToUpper(strings.ReplaceAll(node, "-", "_")) + "_"
}

// StepScope returns the options in a block, where ${NAME} reads a variable.
func (v *Variables) StepScope(block Block) *Scope {
	options := block.node
	s := &Scope{variables: v, step: map[string]*yaml.Node{}, reported: map[string]bool{}}
	if isNull(options) {
		return s
	}
	if options.Kind != yaml.MappingNode {
		s.Report(errors.New("the options must be a map, such as {name: value}"))
		return s
	}
	for key, value := range Entries(options) {
		name := strings.ToUpper(key.Value)
		if s.step[name] != nil {
			s.Report(Wrongf(name, "is given twice"))
		}
		s.step[name] = value
	}
	return s
}

// Name returns an option's name as the user writes it.
func (s *Scope) Name(option string) string {
	if s.step != nil {
		return strings.ToLower(option)
	}
	return s.prefix + option
}

// Given reports whether the user has set an option.
func (s *Scope) Given(option string) bool {
	if s.step != nil {
		return !isNull(s.step[option])
	}
	return s.variables.Get(s.prefix+option) != ""
}

// Report records what is wrong. What follows from an option that was already found wrong is left out.
func (s *Scope) Report(err error) {
	reported := maps.Clone(s.reported)
	for _, part := range Split(err) {
		problem, named := part.(*Problem) //nolint:errorlint // a wrapped one belongs to an inner scope, which has named it
		_, isRequired := errors.AsType[missing](part)
		if errors.Is(part, ErrUnset) && !isRequired && !LacksVariable(part) && slices.ContainsFunc(s.problems, LacksVariable) {
			continue // the node asks for one of several options, and the one that is given could not be read
		}
		if !named {
			s.problems = append(s.problems, s.variables.RedactError(part))
		} else if !reported[problem.Name] {
			s.reported[problem.Name] = true
			s.problems = append(s.problems, &Problem{s.Name(problem.Name), s.variables.RedactError(problem.Err)})
		}
	}
}

// Variables returns those of the scope's container.
func (s *Scope) Variables() *Variables {
	return s.variables
}

// Problems returns all that was reported so far.
func (s *Scope) Problems() error {
	return errors.Join(s.problems...)
}

// HasProblems reports whether anything has been found wrong so far.
func (s *Scope) HasProblems() bool {
	return len(s.problems) > 0
}

// ForgetProblems undoes all reports so far.
func (s *Scope) ForgetProblems() {
	s.problems = nil
}

// Close returns all that was reported, and the names that nothing has read.
func (s *Scope) Close() error {
	for _, option := range slices.Sorted(maps.Keys(s.step)) {
		if !slices.Contains(s.known, option) {
			s.reportUnknown(option)
		}
	}
	if s.step == nil {
		s.checkNames()
	}
	return s.Problems()
}

// Kubernetes adds such variables for every Service, so one called kafka makes KAFKA_PORT=tcp://….
var (
	serviceVariable = regexp.MustCompile(`_(SERVICE_HOST|SERVICE_PORT(_\w+)?|PORT(_\d+_\w+)?)$`)
	serviceAddress  = regexp.MustCompile(`^(tcp|udp|sctp)://`)
)

func (s *Scope) checkNames() {
	for _, name := range slices.Sorted(maps.Keys(s.variables.All())) {
		option, hasPrefix := strings.CutPrefix(strings.ToUpper(name), s.prefix)
		if !hasPrefix || s.variables.WasRead(name) {
			continue
		}
		misspells := func(known string) bool { return isTypo(option, known) }
		if _, declared := s.variables.declared[name]; declared || slices.ContainsFunc(s.known, misspells) && !serviceVariable.MatchString(name) {
			s.reportUnknown(name)
		}
	}
}

func (s *Scope) reportUnknown(name string) {
	advice := "this node has none"
	if nearest, _ := Nearest(strings.TrimPrefix(strings.ToUpper(name), s.prefix), s.known); nearest != "" {
		advice = "the nearest is " + s.Name(nearest)
	}
	if s.step != nil && isNull(s.step[name]) && (s.takesSecret || strings.ContainsAny(name, ":= ")) {
		// YAML makes such a name of key:value, and of what follows a comma in a secret.
		s.problems = append(s.problems, errors.New("an option has no value: a space must follow each colon, and a text with a comma needs quotes"))
		return
	}
	if s.step != nil {
		name = s.Name(name)
	}
	s.problems = append(s.problems, &Problem{name, fmt.Errorf("unknown option; %s", advice)})
}

// Any option that takes an address may be given one with a password, whether it allows that or not.
var passwordInURL = regexp.MustCompile(`^\W*\w[\w+:]*://[^\s/:@]*:(\S+)@`)

// text returns what the user wrote for an option.
func (s *Scope) text(option Option) (text string, set bool, err error) {
	s.takesSecret = s.takesSecret || option.IsSensitive()
	text, set, err = s.lookup(option.Name, option)
	if password := passwordInURL.FindStringSubmatch(text); password != nil {
		s.variables.Hide(s.Name(option.Name), password[1])
	}
	if option.IsSensitive() || strings.Contains(text, "PRIVATE KEY-----") {
		s.variables.Hide(s.Name(option.Name), text)
	}
	if option.Type.Kind != KindSecret || err != nil {
		return text, set, err
	}
	path, inFile, err := s.lookup(option.Name+fileSuffix, option)
	switch {
	case err != nil || !inFile:
		return text, set, err
	case set:
		return "", false, fmt.Errorf("%s is set too", s.Name(option.Name+fileSuffix))
	default:
		text, err = s.variables.secretFile(s.Name(option.Name), path)
		return text, true, err
	}
}

func (s *Scope) lookup(name string, option Option) (text string, set bool, err error) {
	s.known = append(s.known, name)
	if s.step == nil {
		text = s.variables.Get(s.prefix + name)
		isInjected := serviceVariable.MatchString(s.prefix+name) && serviceAddress.MatchString(text)
		if strings.Contains(text, "${") && s.variables.Get(ExpandVariables) == "true" {
			text, err = s.expand(asWritten(text, option), option)
			return text, text != "" || err != nil, err
		}
		return text, text != "" && !isInjected, nil
	}
	if isNull(s.step[name]) {
		return "", false, nil
	}
	text, err = s.expand(s.step[name], option)
	return text, true, err
}

// ExpandVariables is the variable that has a node read ${NAME} in its options, as a chain's steps do.
const ExpandVariables = "NUMASTASH_EXPAND_VARIABLES"

// asWritten finds the list or map in a variable, so that what is put into one of its texts stays there.
func asWritten(text string, option Option) *yaml.Node {
	isBracketed := strings.IndexAny(text, "[{") == 0
	if parsed, err := Parse(text); err == nil && isBracketed && option.takesCollections() {
		return parsed
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: text}
}

// expand returns an option as the text that a variable would hold, with each ${NAME} read.
func (s *Scope) expand(value *yaml.Node, option Option) (string, error) {
	w := jsonWriter{expand: s.variables.Expand}
	if option.IsVerbatim() {
		w.expand = func(text string) (string, error) { return text, nil }
	}
	if value.Kind == yaml.ScalarNode {
		return w.expand(value.Value)
	}
	if !option.takesCollections() {
		return "", errors.New("takes one value, not a list or map: put it in quotes")
	}
	err := w.write(value)
	return string(w.text), err
}

// Reference finds each ${NAME} and ${NAME:default}. Its groups are the name, and the default with its colon.
var Reference = regexp.MustCompile(`\$\{([A-Za-z_][A-Za-z0-9_]*)(:[^}]*)?\}`)

// Expand replaces each ${NAME} or ${NAME:default} with that variable, which is a secret from then on. So is the default of a name such as TOKEN.
func (v *Variables) Expand(text string) (string, error) {
	var errs []error
	expanded := Reference.ReplaceAllStringFunc(text, func(match string) string {
		groups := Reference.FindStringSubmatch(match)
		value, err := v.Secret(groups[1])
		if fallback := groups[2]; errors.Is(err, ErrUnset) && fallback != "" {
			if LooksSecret(groups[1]) {
				v.Hide(groups[1], fallback[1:])
			}
			return fallback[1:]
		}
		errs = append(errs, err)
		return value
	})
	return expanded, errors.Join(errs...)
}

package grok

// Expand returns the regular expression that a pattern stands for.
func (l Library) Expand(pattern string, captureUnnamed bool) (string, error) {
	x := expansion{library: l, captureUnnamed: captureUnnamed}
	err := x.write(pattern)
	return x.out.String(), err
}

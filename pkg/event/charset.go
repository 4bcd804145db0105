package event

// FailCharset tags an event in which a filter has spelt out bytes that are not UTF-8.
func (e *Event) FailCharset(filter string) {
	e.SetError(filter + `: bytes that are not UTF-8 were read as the text \xNN`)
	if e.IsObject() {
		e.Fail(CharsetFailure)
	} else {
		e.LabelFailure(CharsetFailure)
	}
}

package codec

// Format says how an input is split into records. It is what a decoder's constructor returns.
type Format struct {
	// Split yields the records in order. It is called from many goroutines at once, each with an input of its own.
	Split func(in *Input) error
	// Binary marks input that is no text. It has no character set, and only gzip and zstd are undone.
	Binary bool
	// Whole marks input that is of use only when it is complete. Its positions need not count bytes.
	Whole bool
	// KeepsNULs is for text in which a NUL before a record is data, and not a hole in the file.
	KeepsNULs bool

	anyBytes bool // it is decoded as text, but need not look like it
}

func (f Format) isText() bool {
	return !f.Binary && !f.anyBytes
}

// Lines makes a record of each line that is not blank.
func Lines(form Form) Format {
	return Format{Split: func(in *Input) error { return in.lines(form, in.Yield) }, anyBytes: form == Payload}
}

// Whole makes one record of the input.
func Whole(form Form) Format {
	return Format{Split: func(in *Input) error { return in.whole(form, in.Yield) }, Whole: true, Binary: form == Payload}
}

// JSONValues makes a record of each JSON value, and of each element of a top-level array.
func JSONValues() Format {
	return Format{Split: func(in *Input) error { return newJSONReader(in).read() }}
}

// JSONUnder is for an input that is one JSON object, whose only field is the array of the records.
func JSONUnder(field string) Format {
	return Format{Split: func(in *Input) error {
		in.direct = false
		return newJSONReader(in).readUnder(field)
	}}
}

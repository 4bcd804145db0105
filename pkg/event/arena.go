package event

import (
	"bytes"
	"math"
	"strconv"
	"time"
	"unsafe"
)

// Limits bound what one event may cost.
type Limits struct {
	Depth   int // arrays and objects inside one another
	Outputs int // events made from one event
	Values  int // elements and fields that one text is parsed into; 0 is no limit
}

// DefaultLimits are the limits for texts that are not events, such as settings and dictionaries.
var DefaultLimits = Limits{Depth: 256, Outputs: 100_000}

// Arena makes values and texts without allocating for each. It is not safe for concurrent use.
type Arena struct {
	// A host may set these, and no node uses them. Scratch is where it wants the outputs, which it will copy.
	// LayoutScratch is for the payloads that a [Layout] writes, where no node that sees them keeps any text.
	Scratch, LayoutScratch *Scratch

	limits      Limits
	values      []*Value // arrays and objects, which keep the room for their members
	used        int
	scalars     []Value
	scalarsUsed int
	reused      int // the room for members that this event has taken over
	derived     int
	text        chunk
	building    bool
	// variables are the container's. They are here because derived events share the arena.
	variables    map[string]string
	clock        func() time.Time
	reportDotted func(name, nested Ref)
	originals    map[*Value]*Value // what [Arena.Original] gives for a scalar
	lastTimes    lastTimes
}

const (
	chunkBytes   = 32 << 10
	minFreeBytes = 2 << 10
	// What a huge event needed is not kept for the ordinary ones after it.
	maxKeptValues  = 1 << 15
	maxKeptMembers = 1 << 16
	maxKeptScalars = 1 << 12
)

var (
	nullValue  = &Value{kind: Null, text: "null", literal: "null"}
	trueValue  = &Value{kind: Bool, text: "true", literal: "true"}
	falseValue = &Value{kind: Bool, text: "false", literal: "false"}
)

// NewArena returns an empty arena.
func NewArena(limits Limits) *Arena {
	return &Arena{limits: limits}
}

// Limits returns the arena's limits.
func (a *Arena) Limits() Limits {
	return a.limits
}

// Recycle ends the life of every value that the arena has made.
func (a *Arena) Recycle() {
	if len(a.values) > maxKeptValues {
		a.values = nil
	}
	a.used, a.scalarsUsed, a.reused, a.derived, a.building = 0, 0, 0, 0, false
	a.originals = nil
}

func (a *Arena) newScalar(kind Kind, text, literal string) *Value {
	if a.scalarsUsed == len(a.scalars) { // the full block lives on for as long as its values do
		a.scalars, a.scalarsUsed = make([]Value, min(2*a.scalarsUsed+4, maxKeptScalars)), 0
	}
	v := &a.scalars[a.scalarsUsed]
	a.scalarsUsed++
	v.kind, v.text, v.literal = kind, text, literal
	return v
}

func (a *Arena) newNumber(digits string) *Value {
	return a.newScalar(Number, digits, digits)
}

func (a *Arena) newContainer(kind Kind) *Value {
	if a.used == len(a.values) {
		a.values = append(a.values, new(Value))
	}
	v := a.values[a.used]
	a.used++
	a.reused += cap(v.members)
	if a.reused > maxKeptMembers {
		a.reused -= cap(v.members)
		v.members, v.index = nil, nil
	}
	v.kind, v.touched, v.scans, v.keyBits = kind, false, 0, 0
	v.literal, v.members = "", v.members[:0]
	return v
}

// Build returns the text that write appends to an empty buffer, which write must not keep.
func (a *Arena) Build(write func(dst []byte) []byte) string {
	return View(a.BuildBytes(write))
}

// BuildBytes is [Arena.Build] for a payload. The result must not be changed.
func (a *Arena) BuildBytes(write func(dst []byte) []byte) []byte {
	if a.building {
		return write(nil)
	}
	if cap(a.text.free) < minFreeBytes {
		a.text.free = make([]byte, 0, chunkBytes)
	}
	a.building = true
	text := write(a.text.free)
	a.building = false
	return a.text.keep(text)
}

// chunk is memory in which texts are written one after another.
type chunk struct {
	free []byte // the unwritten rest
}

// keep is given what was appended to free. A text that has outgrown it lies elsewhere.
func (c *chunk) keep(text []byte) []byte {
	if unsafe.SliceData(text) == unsafe.SliceData(c.free) {
		c.free = c.free[len(text):len(text)]
	}
	return text[:len(text):len(text)]
}

// NewNull returns null.
func (a *Arena) NewNull() *Value {
	return nullValue
}

// NewBool returns true or false.
func (a *Arena) NewBool(b bool) *Value {
	if b {
		return trueValue
	}
	return falseValue
}

// NewString returns a string. It may hold any bytes.
func (a *Arena) NewString(text string) *Value {
	return a.newScalar(String, text, "")
}

// NewNumber returns the number with exactly these digits, or nil if they are not a JSON number.
func (a *Arena) NewNumber(digits string) *Value {
	if end, ok := scanNumber(digits, 0); !ok || end != len(digits) {
		return nil
	}
	return a.newNumber(digits)
}

// NewInt returns an integer.
func (a *Arena) NewInt(n int64) *Value {
	return a.newNumber(a.Build(func(dst []byte) []byte { return strconv.AppendInt(dst, n, 10) }))
}

// NewFloat returns a number that reads as a float (3.0, not 3), or null for NaN and the infinities.
func (a *Arena) NewFloat(f float64) *Value {
	if math.IsNaN(f) || math.IsInf(f, 0) {
		return nullValue
	}
	return a.newNumber(a.Build(func(dst []byte) []byte {
		if size := math.Abs(f); size != 0 && (size < 1e-6 || size >= 1e21) {
			return strconv.AppendFloat(dst, f, 'e', -1, 64)
		}
		if dst = strconv.AppendFloat(dst, f, 'f', -1, 64); bytes.IndexByte(dst, '.') < 0 {
			dst = append(dst, ".0"...)
		}
		return dst
	}))
}

// NewArray returns an array of the elements.
func (a *Arena) NewArray(elements ...*Value) *Value {
	v := a.newContainer(Array)
	for _, element := range elements {
		v.Append(element)
	}
	return v
}

// NewObject returns an empty object.
func (a *Arena) NewObject() *Value {
	return a.newContainer(Object)
}

// Clone returns a copy of v that can change without changing v.
func (a *Arena) Clone(v *Value) *Value {
	if v.Kind() < Array {
		return v
	}
	clone := a.newContainer(v.kind)
	clone.touched, clone.keyBits, clone.literal = v.touched, v.keyBits, v.literal
	for _, m := range v.members {
		clone.members = append(clone.members, member{m.label, a.Clone(m.value)})
	}
	return clone
}

// Compact is [Arena.Clone] for a copy that is written as a new value would be, without the input's spaces and needless escapes.
func (a *Arena) Compact(v *Value) *Value {
	if v.Kind() == String && len(v.literal) > len(v.text)+len(`""`) {
		return a.NewString(v.text)
	}
	if v.Kind() < Array {
		return v
	}
	compact := a.newContainer(v.kind)
	compact.keyBits, compact.members = v.keyBits, append(compact.members, v.members...)
	for i, m := range v.members {
		compact.SetAt(i, a.Compact(m.value))
	}
	return compact
}

// View reads bytes that will never change as a string, without a copy.
func View(b []byte) string {
	return unsafe.String(unsafe.SliceData(b), len(b))
}

// Adopt is [Arena.Clone] for a value of another arena, which the copy outlives. An absent value becomes null.
func (a *Arena) Adopt(v *Value) *Value {
	if v.Kind() <= Null {
		return nullValue
	}
	if v.kind < Array {
		return a.newScalar(v.kind, v.text, v.literal)
	}
	own := a.newContainer(v.kind)
	own.literal, own.keyBits, own.touched = v.literal, v.keyBits, v.touched
	for _, m := range v.members {
		own.members = append(own.members, member{m.label, a.Adopt(m.value)})
	}
	return own
}

// AdoptFields sets some fields to another event's values, or to null where it has none.
func (e *Event) AdoptFields(from *Event, fields []Ref) error {
	for _, field := range fields {
		if err := e.Set(field, e.Adopt(from.Get(field))); err != nil {
			return err
		}
	}
	return nil
}

package state

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
)

// Format is a kind of stored data. Its first line names it, and lets damage be told from data:
//
//	numastash <name> <version> <the body's length> <the body's CRC-32>
type Format struct {
	Name    string
	Version int
}

// MaxHeaderBytes bounds that line.
const MaxHeaderBytes = 96

// ErrDamaged is wrapped by the error for stored data that is not as it was written.
var ErrDamaged = errors.New("it is damaged")

// Wrap puts the first line before a body.
func (f Format) Wrap(body []byte) []byte {
	wrapped := fmt.Appendf(make([]byte, 0, MaxHeaderBytes+len(body)), "numastash %s %d %d %08x\n", f.Name, f.Version, len(body), crc32.ChecksumIEEE(body))
	return append(wrapped, body...)
}

// Length reads the first line, and returns the length of all that [Format.Wrap] wrote.
func (f Format) Length(start []byte) (int, error) {
	header, length, _, err := f.header(start)
	return header + length, err
}

// Unwrap returns the body. Whatever follows it is ignored.
func (f Format) Unwrap(data []byte) ([]byte, error) {
	header, length, checksum, err := f.header(data)
	if err != nil {
		return nil, err
	}
	if len(data)-header < length || crc32.ChecksumIEEE(data[header:header+length]) != checksum {
		return nil, fmt.Errorf("%w: its length or checksum is wrong", ErrDamaged)
	}
	return data[header : header+length], nil
}

// VersionOf returns the version of data that [Format.Unwrap] takes.
func (f Format) VersionOf(data []byte) (version int) {
	_, _ = fmt.Sscanf(string(data[:min(len(data), MaxHeaderBytes)]), "numastash "+f.Name+" %d", &version) // Unwrap tells of damage
	return version
}

func (f Format) header(data []byte) (size, length int, checksum uint32, err error) {
	line, _, ended := bytes.Cut(data[:min(len(data), MaxHeaderBytes)], []byte("\n"))
	var version int
	// Only the version is sure to stay where it is.
	scanned, _ := fmt.Sscanf(string(line), "numastash "+f.Name+" %d %d %x", &version, &length, &checksum)
	switch {
	case scanned > 0 && version > f.Version:
		return 0, 0, 0, fmt.Errorf("it has format version %d, and this binary knows only up to %d: use a newer one", version, f.Version)
	case scanned < 3 || !ended || version < 1 || length < 0 || length > 1<<40:
		return 0, 0, 0, fmt.Errorf("%w: it does not start as a %s does", ErrDamaged, f.Name)
	default:
		return len(line) + 1, length, checksum, nil
	}
}

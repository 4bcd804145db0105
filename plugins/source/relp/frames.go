package relp

import (
	"bufio"
	"errors"
	"io"
	"strconv"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/kit/listen"
)

// frame is written as in "7 syslog 5 hello\n", and without data as in "8 close 0\n".
type frame struct {
	number  uint64
	command string
	record  codec.Record
}

type frameLimit struct {
	bytes int
	name  string
}

const (
	maxDigits         = 9
	maxCommandLetters = 32
	tlsHandshake      = 0x16
)

var (
	errNotRELP = errors.New("the sender does not speak RELP: rsyslog needs the action omrelp")
	errTLS     = errors.New("the sender speaks TLS, which needs TLS_CERT_FILE")
)

func readFrame(input *bufio.Reader, limit frameLimit) (f frame, err error) {
	if f.number, err = readNumber(input); err != nil {
		return f, err
	}
	if f.command, err = readCommand(input); err != nil {
		return f, err
	}
	length, err := readNumber(input)
	if err != nil {
		return f, err
	}
	end, err := input.ReadByte()
	if end == ' ' {
		if f.record, err = listen.ReadCounted(input, int64(length), limit.bytes, limit.name); err != nil {
			return f, err
		}
		end, err = input.ReadByte()
	} else if err == nil && length > 0 {
		return f, errNotRELP
	}
	if err == nil && end != '\n' {
		return f, errors.New("a frame does not end where its length says")
	}
	return f, err
}

// readNumber leaves the byte after the digits unread.
func readNumber(input *bufio.Reader) (number uint64, err error) {
	for digits := 0; digits <= maxDigits; digits++ {
		switch next, err := input.ReadByte(); {
		case err != nil:
			return 0, err
		case '0' <= next && next <= '9':
			number = 10*number + uint64(next-'0')
		case digits > 0:
			return number, input.UnreadByte()
		case next == tlsHandshake:
			return 0, errTLS
		default:
			return 0, errNotRELP
		}
	}
	return 0, errNotRELP
}

// readCommand reads the spaces on both sides too.
func readCommand(input io.ByteReader) (string, error) {
	if space, err := input.ReadByte(); err != nil {
		return "", err
	} else if space != ' ' {
		return "", errNotRELP
	}
	command := make([]byte, 0, maxCommandLetters)
	for {
		switch next, err := input.ReadByte(); {
		case err != nil:
			return "", err
		case next == ' ':
			return string(command), nil
		case next < 'a' || next > 'z' || len(command) == maxCommandLetters:
			return "", errNotRELP
		default:
			command = append(command, next)
		}
	}
}

func appendFrame(dst []byte, number uint64, command, data string) []byte {
	dst = strconv.AppendUint(dst, number, 10)
	dst = append(append(append(dst, ' '), command...), ' ')
	dst = strconv.AppendInt(dst, int64(len(data)), 10)
	if data != "" {
		dst = append(append(dst, ' '), data...)
	}
	return append(dst, '\n')
}

package cli

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/format/parts"
)

func (a *app) reassembleCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "reassemble [FILE...]",
		Short: "Join the parts of events that were too large for a buffer",
		Long: `Read one message a line from the files, or from standard input, and print each event whose
parts are all there. Parts may come in any order, and more than once. Other lines pass unchanged.`,
		Example: "  numastash reassemble out/failures.jsonl > whole.jsonl",
		RunE: func(_ *cobra.Command, paths []string) error {
			if a.generalErr != nil {
				return withStatus(exitUsage, a.generalErr)
			}
			return withStatus(exitFailed, a.reassemble(paths, func(whole []byte) ([]byte, error) { return whole, nil }))
		},
	}
}

// reassemble prints what convert makes of each whole payload, unless that is nil.
func (a *app) reassemble(paths []string, convert func(whole []byte) ([]byte, error)) error {
	lines := codec.Decoder{Format: codec.Lines(codec.Payload), MaxRecordBytes: a.general.MaxRecordBytes}
	r := reassembly{output: bufio.NewWriter(a.console.Stdout), lines: lines, convert: convert}
	if len(paths) == 0 {
		r.read("standard input", os.Stdin)
	}
	for _, path := range paths {
		r.readFile(path)
	}
	return errors.Join(append(r.errs, r.assembler.Close(), r.output.Flush())...)
}

type reassembly struct {
	convert   func(whole []byte) ([]byte, error)
	lines     codec.Decoder
	assembler parts.Assembler
	output    *bufio.Writer // keeps its first error for Flush
	errs      []error
}

func (r *reassembly) readFile(path string) {
	file, err := os.Open(path)
	if err == nil {
		r.read(path, file)
		err = file.Close()
	}
	r.errs = append(r.errs, err)
}

func (r *reassembly) read(name string, input io.Reader) {
	note := func(err error) {
		if err != nil {
			r.errs = append(r.errs, fmt.Errorf("%s: %w", name, err))
		}
	}
	note(r.lines.Decode(input, func(line codec.Record) error {
		if line.Failure == event.SourceFailure {
			note(line.Err)
			return nil
		}
		whole, err := r.assembler.Add(line.Data)
		note(err)
		if whole != nil {
			whole, err = r.convert(whole)
			note(err)
		}
		if whole != nil {
			fmt.Fprintf(r.output, "%s\n", whole)
		}
		return nil
	}))
}

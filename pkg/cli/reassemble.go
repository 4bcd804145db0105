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
	output := bufio.NewWriter(a.console.Stdout) // keeps its first error for Flush
	var assembler parts.Assembler
	var errs []error
	read := func(name string, input io.Reader) {
		note := func(err error) {
			if err != nil {
				errs = append(errs, fmt.Errorf("%s: %w", name, err))
			}
		}
		note(lines.Decode(input, func(line codec.Record) error {
			if line.Failure == event.SourceFailure {
				note(line.Err)
				return nil
			}
			whole, err := assembler.Add(line.Data)
			note(err)
			if whole != nil {
				whole, err = convert(whole)
				note(err)
			}
			if whole != nil {
				fmt.Fprintf(output, "%s\n", whole)
			}
			return nil
		}))
	}
	if len(paths) == 0 {
		read("standard input", os.Stdin)
	}
	for _, path := range paths {
		file, err := os.Open(path)
		if err == nil {
			read(path, file)
			err = file.Close()
		}
		errs = append(errs, err)
	}
	return errors.Join(append(errs, assembler.Close(), output.Flush())...)
}

package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/format/parts"
	"github.com/numastash/numastash/pkg/masking"
	"github.com/numastash/numastash/pkg/node"
)

func (a *app) unsealCommand() *cobra.Command {
	var withReasons bool
	command := &cobra.Command{
		Use:   "unseal [FILE...]",
		Short: "Decrypt the events that mask or cipher has sealed",
		Long: `Read one message a line from the files, or from standard input, and print each sealed event as it entered its vertex.
The key comes from that node's variables: MASK_KEY, CIPHER_KEY or CHAIN_STEPS. Parts are joined, and other lines pass unchanged.`,
		Example: "  MASK_KEY_FILE=key numastash unseal out/failures.jsonl",
		RunE: func(command *cobra.Command, paths []string) error {
			keys, err := a.sealKeys(command.Context())
			if err != nil {
				return withStatus(exitUsage, err)
			}
			var sealedParts parts.Assembler
			err = a.reassemble(paths, func(line []byte) ([]byte, error) {
				contents, err := masking.Unseal(keys, line)
				if contents == nil {
					return line, err
				}
				if !withReasons {
					return sealedParts.Add(contents.Payload)
				}
				return json.Marshal(struct {
					*masking.Contents
					Text string `json:"payload"`
				}{contents, string(contents.Payload)})
			})
			return withStatus(exitFailed, errors.Join(err, sealedParts.Close()))
		},
	}
	command.Flags().BoolVar(&withReasons, "envelope", false, "print each event as JSON, with its reason, keys and metadata")
	return command
}

// sealKeys takes the keys of every filter that has variables. Its other settings may be missing.
func (a *app) sealKeys(ctx context.Context) (keys [][]byte, err error) {
	errs := []error{errors.New("there is no key: set the variables of the mask, cipher or chain node that sealed the events")}
	for _, definition := range a.catalog {
		host := a.newHost()
		host.Checking = true
		if definition.Kind != node.KindFilter || len(host.Variables.Under(config.Prefix(definition.Name))) == 0 {
			continue
		}
		mapper, err := host.NewMapper(definition)
		errs = append(errs, err)
		for _, sealKey := range mapper.SealKeys() {
			key, err := sealKey(ctx)
			if err != nil {
				return nil, fmt.Errorf("%s: %w", definition.Name, host.Variables.RedactError(err))
			}
			keys = append(keys, key)
		}
	}
	if keys == nil {
		return nil, errors.Join(errs...)
	}
	return keys, a.generalErr
}

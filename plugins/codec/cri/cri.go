// Package cri is the codec of the logs that container runtimes write.
package cri

import (
	"errors"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/multiline"
)

const failureTag = "_crifailure"

// Decoder is the definition for sources.
var Decoder = node.DefineDecoder(node.Info{
	Name:       "cri",
	Summary:    "Reads the container logs of containerd, CRI-O and Docker, and joins the lines that they have split.",
	FailureTag: failureTag,
	Parses:     true,
}, build)

type settings struct {
	CriJSONField string `desc:"A message that is a JSON object goes, parsed, into the field of this name, in place of message."`
	multiline.Rule
}

func build(s settings, setup *node.Setup) (codec.Format, error) {
	var errs config.Checks
	ownFields := []string{"@timestamp", "stream", "attrs", "kubernetes", "container", "tags", "@metadata"}
	errs.WrongIf(slices.Contains(ownFields, s.CriJSONField), "CRI_JSON_FIELD", "would overwrite a field of the event's own")
	errs.WrongIf(strings.ContainsAny(s.CriJSONField, "[]"), "CRI_JSON_FIELD", "takes a plain name, without brackets")
	for _, option := range []string{"MULTILINE_NEGATE", "MULTILINE_WHAT"} {
		errs.WrongIf(setup.Given(option) && !setup.Given("MULTILINE_PATTERN"), option, "needs %s", setup.Name("MULTILINE_PATTERN"))
	}
	split := func(in *codec.Input) error {
		return (&joiner{settings: &s, Input: in, arena: event.NewArena(in.Limits), origin: originOf(in.Path)}).read()
	}
	return codec.Format{Split: split, Holds: true}, errors.Join(errs...)
}

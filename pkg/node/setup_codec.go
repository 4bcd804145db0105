package node

import (
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/config"
)

// rawCodec is a source's default. It leaves a broker's messages as they are.
const rawCodec = "raw"

// Encoder makes the codec that a sink's settings name.
func (s *Setup) Encoder(encoding codec.Encoding, to codec.Destination) (*codec.Encoder, error) {
	d, err := s.findCodec(KindEncoder, encoding.Codec)
	if d == nil {
		return nil, err
	}
	own := *s
	own.Destination = to
	encoder := d.newEncoder(s.scope, &own)
	switch {
	case encoder == nil: // the scope has the reason
		return &codec.Encoder{}, err
	case to != codec.ToFiles && encoder.Layout.MakesWholeFiles():
		return nil, errors.Join(err, config.Wrongf("CODEC", "%s makes whole files, which this sink does not write; the file and s3 sinks do", d.Name))
	case to == codec.ToMessages:
		encoder.LineEnd, encoder.Layout.Header = "", ""
	}
	return encoder, err
}

// newDecoder makes the codec that a source's settings name.
func (s *Setup) newDecoder(scope *config.Scope, common *sourceSettings) codec.Decoder {
	decoder := codec.Decoder{Charset: common.Charset}
	own := *s
	own.scope = scope
	d, err := own.findCodec(KindDecoder, common.Codec)
	scope.Report(err)
	if d == nil {
		return decoder
	}
	common.Codec, decoder.Format = d.Name, d.newDecoder(scope, s)
	if decoder.Binary && scope.Given("CHARSET") {
		scope.Report(config.Wrongf("CHARSET", "the %s codec does not use it, since it reads no text", d.Name))
	}
	if !scope.Given("KEEP_ORIGINAL") {
		common.KeepOriginal = s.Traits.KeepsOriginal && decoder.Verbatim
	} else if common.KeepOriginal && !decoder.Verbatim {
		scope.Report(config.Wrongf("KEEP_ORIGINAL", "the %s codec has no such text to keep", d.Name))
	}
	return decoder
}

// findCodec also refuses the options that only other codecs take.
func (s *Setup) findCodec(kind Kind, name string) (*Definition, error) {
	if s.Catalog.Names(kind) == nil {
		return nil, config.Wrongf("CODEC", "this binary has no codecs: start its catalog with plugins.Catalog()")
	}
	d, err := s.Catalog.Find(kind, strings.ToLower(strings.TrimSpace(name)))
	if err != nil {
		return nil, config.Wrongf("CODEC", "must be one of %s, not %q", strings.Join(s.Catalog.Names(kind), ", "), name)
	}
	takenBy := map[string][]string{}
	for _, other := range s.Catalog.All(kind) {
		for _, option := range other.Options() {
			takenBy[option.Name] = append(takenBy[option.Name], other.Name)
		}
	}
	var errs []error
	for _, option := range slices.Sorted(maps.Keys(takenBy)) {
		if codecs := takenBy[option]; !slices.Contains(codecs, d.Name) && s.Given(option) {
			errs = append(errs, config.Wrongf(option, "needs CODEC=%s", strings.Join(codecs, " or ")))
		}
	}
	return d, errors.Join(errs...)
}

// decoderTags lists the failure tags of the decoders, and apart those that say that a record could not be parsed.
func (c Catalog) decoderTags() (all, unparsed Tags) {
	for _, d := range c.All(KindDecoder) {
		if d.FailureTag != "" {
			all = append(all, d.FailureTag)
		}
		if d.Parses {
			unparsed = append(unparsed, d.FailureTag)
		}
	}
	return all, unparsed
}

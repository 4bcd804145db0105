package builtin

import (
	"context"
	"errors"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/internal/pipeline"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/numaflow/wire"
)

// KafkaSource is Numaflow's kafka source, played by numastash's.
type KafkaSource struct {
	*node.Feed
	secretsDir string // stands for a pod's mounted Secrets
}

// NewKafkaSource makes the source of a pipeline that has no findings.
func NewKafkaSource(p *pipeline.Pipeline, v *pipeline.Vertex, base node.Host) (*KafkaSource, error) {
	feed, secrets, err := standIn(translateSource(p, v), base, (*node.Host).NewFeed)
	return &KafkaSource{feed, secrets}, err
}

// Close commits, and leaves the group.
func (k *KafkaSource) Close() error {
	return errors.Join(k.Feed.Close(), os.RemoveAll(k.secretsDir))
}

// KafkaSink is Numaflow's kafka sink, played by numastash's.
type KafkaSink struct {
	writer     *node.Writer
	secretsDir string // stands for a pod's mounted Secrets
	setKey     bool
}

// NewKafkaSink makes a sink of a pipeline that has no findings.
func NewKafkaSink(p *pipeline.Pipeline, v *pipeline.Vertex, role wire.Role, spec *pipeline.KafkaSink, base node.Host) (*KafkaSink, error) {
	writer, secrets, err := standIn(translateSink(p, v, role, spec), base, (*node.Host).NewWriter)
	return &KafkaSink{writer, secrets, spec.SetKey}, err
}

// Retries is that of the sink that plays it.
func (k *KafkaSink) Retries() int64 {
	return k.writer.Retries()
}

// Write puts each message's keys in its headers, and with setKey in its record's key too.
func (k *KafkaSink) Write(ctx context.Context, batch []event.Message) ([]node.Result, error) {
	batch = slices.Clone(batch)
	for i := range batch {
		m, headers := &batch[i], map[string]string{}
		m.Metadata = nil // Numaflow's writes no tombstones
		maps.Copy(headers, m.Headers)
		headers["__key_len"] = strconv.Itoa(len(m.Keys))
		for n, key := range m.Keys {
			headers["__key_"+strconv.Itoa(n)] = key
		}
		m.Headers = headers
		if !k.setKey {
			m.Keys = nil
		}
	}
	return k.writer.Write(ctx, batch)
}

// Close closes the connections.
func (k *KafkaSink) Close() error {
	return errors.Join(k.writer.Close(), os.RemoveAll(k.secretsDir))
}

func standIn[Node any](t *kafkaTranslation, base node.Host, build func(*node.Host, *node.Definition) (Node, error)) (built Node, dir string, err error) {
	if len(t.files) > 0 {
		if dir, err = os.MkdirTemp("", "numastash-secrets-"); err != nil {
			return built, "", err
		}
	}
	for option, content := range t.files {
		t.options[option] = filepath.Join(dir, option)
		err = errors.Join(err, os.WriteFile(t.options[option], []byte(content), 0o600))
	}
	c, standInErr := t.pipeline.StandIn(t.vertex, t.role, "kafka", t.options)
	if err = errors.Join(err, standInErr); err == nil {
		built, err = build(c.Host(base), c.Node)
	}
	if err != nil {
		return built, "", errors.Join(err, os.RemoveAll(dir))
	}
	return built, dir, nil
}

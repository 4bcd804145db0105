package cef

import (
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"golang.org/x/sync/semaphore"
	"golang.org/x/time/rate"

	"github.com/numastash/numastash/pkg/client/httpclient"
	"github.com/numastash/numastash/pkg/client/network"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/kit/cache"
	"github.com/numastash/numastash/pkg/node"
)

type registrySettings struct {
	SchemaRegistryURL      httpclient.Endpoint `desc:"A registry with Confluent's API, in place of SCHEMA_TEXT."`
	SchemaRegistryUsername string              `desc:"The user, or API key, for its basic authentication."`
	SchemaRegistryPassword config.Secret       `desc:"That user's password."`
	network.TLSFiles
	SchemaName    event.Template `desc:"The schema's subject. Without it each text starts with its schema's id, as Confluent's serializers write it."`
	SchemaVersion event.Template `default:"latest" desc:"The subject's version."`
	SchemaRefresh time.Duration  `default:"5m" unit:"s" desc:"How often the registry is asked which version is the latest."`
	SchemaTimeout time.Duration  `unit:"s" desc:"How long an event waits for the registry before it fails. Without it no event fails for an outage."`
}

const (
	requestTimeout = 10 * time.Second
	maxReplyBytes  = 4 << 20
	maxAnswers     = 1000
	// A schema that is missing may be registered at any moment.
	missingFor = 5 * time.Second
)

// registry fetches schemas, and keeps them.
type registry struct {
	registrySettings
	client      *httpclient.Client
	retryBudget *node.RetryBudget
	warn        func(error)         // of a refresh that fails
	turn        *semaphore.Weighted // one event asks, and the others wait for it

	answers *cache.Cache[reference, answer]
}

// answer is a schema, or the registry's word that it has none that we can use.
type answer struct {
	schema  *schema
	bytes   int // of the schema's text
	err     error
	expires time.Time // zero for never
}

func newRegistry(s registrySettings, setup *node.Setup) (*registry, error) {
	connection := httpclient.Connection{TLSFiles: s.TLSFiles, RequestTimeout: requestTimeout}
	client := httpclient.New(connection, maxReplyBytes)
	client.Header.Set("Accept", "application/vnd.schemaregistry.v1+json, application/json")
	if s.SchemaRegistryUsername != "" || s.SchemaRegistryPassword != "" {
		client.Header.Set("Authorization", httpclient.Basic(s.SchemaRegistryUsername, s.SchemaRegistryPassword))
	}
	r := &registry{registrySettings: s, client: client, turn: semaphore.NewWeighted(1), answers: cache.New[reference, answer](maxAnswers, 0)}
	logging := rate.Sometimes{Interval: 10 * time.Second}
	r.retryBudget = setup.NewRetryBudget("the schema registry", s.SchemaTimeout)
	r.warn = func(err error) {
		logging.Do(func() { setup.Log.Warn("the schema registry gives no answer", "reason", err) })
	}
	var wrongVersion error
	if setup.Given("SCHEMA_VERSION") && s.SchemaName.String() == "" {
		wrongVersion = fmt.Errorf("needs %s", setup.Name("SCHEMA_NAME"))
	} else if s.SchemaVersion.IsConstant() {
		wrongVersion = checkVersion(s.SchemaVersion.String())
	}
	return r, errors.Join(config.Wrong("SCHEMA_VERSION", wrongVersion), connection.Check(s.SchemaRegistryURL.String()))
}

// schema waits out an outage, unless it has an earlier answer to go on with.
func (r *registry) schema(ctx context.Context, ref reference) (*schema, error) {
	known, isFresh := r.recall(ref)
	if isFresh {
		return known.schema, known.err
	}
	if known.schema != nil {
		return r.refresh(ctx, ref, known), nil
	}
	if r.SchemaTimeout > 0 { // which also cuts a request short
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, r.SchemaTimeout)
		defer cancel()
	}
	err := r.retryBudget.Do(ctx, func() (err error) {
		if err := r.turn.Acquire(ctx, 1); err != nil {
			return err
		}
		defer r.turn.Release(1)
		known, isFresh = r.recall(ref)
		if !isFresh {
			if known, err = r.ask(ctx, ref); err == nil {
				r.remember(ref, known)
			}
		}
		return err
	})
	if err != nil && r.SchemaTimeout > 0 {
		return nil, fmt.Errorf("the schema registry gave no answer within SCHEMA_TIMEOUT: %w", err)
	} else if err != nil {
		return nil, fmt.Errorf("the schema registry: %w", err)
	}
	return known.schema, known.err
}

// refresh asks once, unless another event is asking.
func (r *registry) refresh(ctx context.Context, ref reference, known answer) *schema {
	if !r.turn.TryAcquire(1) {
		return known.schema
	}
	defer r.turn.Release(1)
	newer, err := r.ask(ctx, ref)
	if err = errors.Join(err, newer.err); err != nil {
		r.warn(err)
		newer = answer{schema: known.schema, bytes: known.bytes, expires: time.Now().Add(r.SchemaRefresh)}
	}
	r.remember(ref, newer)
	return newer.schema
}

func (r *registry) recall(ref reference) (known answer, isFresh bool) {
	known, isKnown := r.answers.Get(ref)
	return known, isKnown && (known.expires.IsZero() || time.Now().Before(known.expires))
}

func (r *registry) remember(ref reference, known answer) {
	// The texts may be parts of a large payload.
	r.answers.Put(reference{strings.Clone(ref.subject), strings.Clone(ref.version), ref.id}, known, known.bytes)
}

// ask returns an error only for an outage. It quotes no reply, which may echo the credentials.
func (r *registry) ask(ctx context.Context, ref reference) (answer, error) {
	url := r.SchemaRegistryURL.URL("subjects", ref.subject, "versions", ref.version)
	if ref.subject == "" {
		url = r.SchemaRegistryURL.URL("schemas", "ids", fmt.Sprint(ref.id))
	}
	reply, err := r.client.Do(ctx, httpclient.Request{Method: http.MethodGet, URL: url})
	if err != nil {
		return answer{}, err
	}
	var body struct {
		Schema     string `json:"schema"`
		SchemaType string `json:"schemaType"`
		ErrorCode  int    `json:"error_code"`
	}
	_ = json.Unmarshal(reply.Body, &body) // any other body is not the registry's own
	unusable := func(format string, args ...any) (answer, error) {
		err := fmt.Errorf("the registry's %s %w", ref, fmt.Errorf(format, args...))
		return answer{err: err, expires: time.Now().Add(min(missingFor, r.SchemaRefresh))}, nil
	}
	switch {
	case reply.Status == http.StatusNotFound && body.ErrorCode/100 == http.StatusNotFound:
		return unusable("does not exist (error %d)", body.ErrorCode)
	case reply.Status == http.StatusUnprocessableEntity, reply.Status == http.StatusBadRequest && !r.SchemaName.IsConstant():
		return unusable("cannot be asked for (status %d)", reply.Status)
	case reply.Status == http.StatusOK && reply.TooLong:
		return unusable("is over the limit of %d bytes", maxReplyBytes)
	case reply.Status != http.StatusOK || body.Schema == "":
		return answer{}, fmt.Errorf("%w, without a schema", r.client.Refusal(reply))
	case body.SchemaType != "" && body.SchemaType != "AVRO":
		return unusable("is in %.20s, not Avro", body.SchemaType)
	}
	found := answer{schema: new(schema), bytes: len(body.Schema)}
	if err := found.schema.UnmarshalText([]byte(body.Schema)); err != nil {
		return unusable("is refused: %w", err)
	}
	if ref.version == "latest" {
		found.expires = time.Now().Add(r.SchemaRefresh)
	}
	return found, nil
}

// reference names a schema by subject and version, or else by id.
type reference struct {
	subject, version string
	id               uint32
}

func (r reference) String() string {
	if r.subject == "" {
		return fmt.Sprint("schema ", r.id)
	}
	return fmt.Sprintf("subject %q, version %s,", r.subject, r.version)
}

func checkVersion(version string) error {
	if version == "latest" {
		return nil
	}
	if n, err := strconv.ParseUint(version, 10, 31); err != nil || n == 0 {
		return fmt.Errorf("the version %.20q is neither a number from 1 nor latest", version)
	}
	return nil
}

// referenceOf returns the text without the reference, if that is in it.
func (r *registry) referenceOf(e *event.Event, text string) (ref reference, rest string, err error) {
	if r.SchemaName.String() == "" {
		if len(text) < 5 || text[0] != 0 {
			return ref, text, errors.New("it does not start with a schema's id; without one, set SCHEMA_NAME")
		}
		return reference{id: binary.BigEndian.Uint32([]byte(text[1:5]))}, text[5:], nil
	}
	if ref.subject, err = r.SchemaName.Resolve(e, nil); err != nil {
		return ref, text, fmt.Errorf("SCHEMA_NAME: %w", err)
	}
	// A server would refuse these with a status that looks like an outage, or read them as another path.
	if strings.Trim(ref.subject, ". ") == "" || len(ref.subject) > 255 || !utf8.ValidString(ref.subject) || strings.ContainsFunc(ref.subject, unicode.IsControl) {
		return ref, text, fmt.Errorf("%.60q cannot be a subject", ref.subject)
	}
	if ref.version, err = r.SchemaVersion.Resolve(e, nil); err != nil {
		return ref, text, fmt.Errorf("SCHEMA_VERSION: %w", err)
	}
	return ref, text, checkVersion(ref.version)
}

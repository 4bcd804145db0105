package cef

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"time"

	"github.com/numastash/numastash/pkg/client/httpclient"
)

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
	found := answer{schema: new(schema)}
	if err := found.schema.UnmarshalText([]byte(body.Schema)); err != nil {
		return unusable("is refused: %w", err)
	}
	if ref.version == "latest" {
		found.expires = time.Now().Add(r.SchemaRefresh)
	}
	return found, nil
}

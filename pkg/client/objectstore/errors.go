package objectstore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"strings"

	"github.com/minio/minio-go/v7"

	"github.com/numastash/numastash/pkg/client/network"
	"github.com/numastash/numastash/pkg/retry"
)

// A key that is not there is [fs.ErrNotExist], and one that must not be replaced [fs.ErrExist].
var (
	// ErrReplaced says that a key now holds another object than the one that was asked for.
	ErrReplaced = errors.New("the object has been replaced")
	// ErrArchived says that an object must be restored before it can be read.
	ErrArchived = errors.New("the object is archived")
	// ErrRefused says that the server has answered with an error that may be of one key alone.
	ErrRefused = errors.New("the request is refused")
)

type refused struct{ error }

func (r refused) Unwrap() []error { return []error{r.error, ErrRefused} }

// explain gives each cause one message, which is the same every time and holds nothing of the request.
func (b *Bucket) explain(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	wrong := func(format string, args ...any) error {
		return retry.Misconfigured(fmt.Errorf("%s: %s", b.endpoint, fmt.Sprintf(format, args...)))
	}
	if cause := network.ExplainTLS(err); cause != nil {
		return wrong("%v", cause)
	}
	reply, answered := errors.AsType[minio.ErrorResponse](err)
	if !answered {
		err = network.WithoutURL(err)
		for failure := new(net.OpError); errors.As(err, &failure); {
			err = failure.Err // without our own port
		}
		if strings.HasPrefix(err.Error(), "Connection closed by foreign host") { // minio-go's words, with the whole URL
			err = errors.New("the server closed the connection")
		}
		return fmt.Errorf("%s: %w", b.endpoint, err)
	}
	switch reply.Code {
	case "NoSuchKey", "NoSuchVersion":
		return fs.ErrNotExist
	case "PreconditionFailed":
		return ErrReplaced
	case "InvalidObjectState":
		return ErrArchived
	case "NoSuchBucket":
		return wrong("the bucket %s does not exist", b.name)
	case "InvalidAccessKeyId", "SignatureDoesNotMatch", "InvalidToken", "InvalidTokenId", "ExpiredToken":
		return wrong("the credentials are refused (%s)", reply.Code)
	case "AuthorizationHeaderMalformed", "PermanentRedirect", "InvalidRegion":
		return wrong("the bucket %s is in another region (%s)", b.name, cmp.Or(reply.Region, reply.Code))
	}
	if reply.StatusCode == http.StatusForbidden || reply.StatusCode == http.StatusUnauthorized {
		hint := ""
		if b.anonymous {
			hint = ", and no credentials are set"
		}
		return refused{wrong("access to the bucket %s is denied (%s)%s", b.name, reply.Code, hint)}
	}
	if reply.StatusCode/100 == 3 || reply.StatusCode == http.StatusBadRequest && reply.Code != "RequestTimeout" && reply.Code != "IncompleteBody" {
		return refused{wrong("%s: %.200s", reply.Code, reply.Message)}
	}
	return refused{fmt.Errorf("%s: %s: %.200s", b.endpoint, reply.Code, reply.Message)}
}

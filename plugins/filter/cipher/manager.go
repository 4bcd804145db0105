package cipher

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/numastash/numastash/pkg/client/httpclient"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/nhn"
)

type managerSettings struct {
	Appkey     config.Secret       `desc:"Secure Key Manager's appkey."`
	KeyID      string              `desc:"The ID of a symmetric key there."`
	KeyVersion int                 `min:"1" desc:"That key's version. A ciphertext does not say which made it."`
	KeyTimeout time.Duration       `unit:"s" desc:"When decrypting, how long an event waits for the key before it fails. Without it, the event waits until the key comes."`
	Endpoint   httpclient.Endpoint `default:"https://api-keymanager.nhncloudservice.com" desc:"Secure Key Manager's URL."`
	APIVersion string              `oneof:"1.1,1.2,1.3" desc:"Its API's version. The default is 1.3 with a User Access Key, and otherwise 1.1."`
	MacAddress string              `desc:"This client's MAC address, for a key store that checks it."`
	nhn.Settings
}

// manager fetches a key from Secure Key Manager, once.
type manager struct {
	client      *nhn.Client
	request     nhn.Request
	algorithm   string
	version     int
	retryBudget *node.RetryBudget
	turn        *semaphore.Weighted // one event asks, and the others wait for it
	fetched     atomic.Pointer[scheme]
}

func newManager(s managerSettings, algorithm string, setup *node.Setup) (*manager, error) {
	version := cmp.Or(s.APIVersion, "1.1")
	if s.HasKey() {
		version = cmp.Or(s.APIVersion, "1.3")
	}
	auths := map[string]nhn.Auth{"1.1": nhn.AppkeyOnly, "1.2": nhn.KeyHeaders, "1.3": nhn.Token}
	client, err := s.NewClient(s.Endpoint, auths[version], setup.Variables())
	errs := config.Checks{err}
	const required = "is required for Secure Key Manager, and %w"
	errs.WrongIf(s.Appkey == "", "APPKEY", required, config.ErrUnset)
	errs.WrongIf(s.KeyID == "", "KEY_ID", required, config.ErrUnset)
	errs.WrongIf(s.KeyVersion == 0, "KEY_VERSION", required, config.ErrUnset)
	path := s.Endpoint.URL("keymanager", "v"+version, "appkey", string(s.Appkey), "symmetric-keys", s.KeyID, "symmetric-key")
	request := nhn.Request{Method: http.MethodGet, URL: path + "?keyVersion=" + strconv.Itoa(s.KeyVersion), Header: http.Header{}}
	if s.MacAddress != "" {
		request.Header.Set("X-TOAST-CLIENT-MAC-ADDR", s.MacAddress)
	}
	return &manager{
		client: client, request: request, algorithm: algorithm, version: s.KeyVersion, turn: semaphore.NewWeighted(1),
		// Nothing can be sealed without the key, so even a refusal is waited out.
		retryBudget: setup.NewRetryBudget("Secure Key Manager's key", s.KeyTimeout),
	}, errors.Join(errs...)
}

func (m *manager) scheme(ctx context.Context) (scheme, error) {
	if fetched := m.fetched.Load(); fetched != nil {
		return *fetched, nil
	}
	if err := m.turn.Acquire(ctx, 1); err != nil {
		return scheme{}, err
	}
	defer m.turn.Release(1)
	if m.fetched.Load() == nil {
		if err := m.retryBudget.Do(ctx, func() error { return m.fetch(ctx) }); err != nil {
			return scheme{}, fmt.Errorf("no key from Secure Key Manager: %w", err)
		}
	}
	return *m.fetched.Load(), nil
}

func (m *manager) fetch(ctx context.Context) error {
	var reply struct {
		Body struct {
			SymmetricKey string // "0x1a, 0x2b, …"
			KeyVersion   int
		}
	}
	if err := m.client.Call(ctx, m.request, &reply); err != nil {
		return err
	}
	if reply.Body.KeyVersion != m.version {
		return fmt.Errorf("the reply has version %d of the key, not %d", reply.Body.KeyVersion, m.version)
	}
	var key []byte
	for item := range strings.SplitSeq(reply.Body.SymmetricKey, ",") {
		b, err := strconv.ParseUint(strings.TrimSpace(item), 0, 8)
		if err != nil {
			return errors.New("the reply's key is not a list of bytes") // err would quote it
		}
		key = append(key, byte(b))
	}
	s, err := newScheme(m.algorithm, key)
	if err == nil {
		m.fetched.Store(&s)
	}
	return err
}

package clickhouse

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/numastash/numastash/pkg/client/httpclient"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/kit/bulk"
	"github.com/numastash/numastash/pkg/node"
)

// fixedSettings overrule the user's profile, so that an answer comes only when all rows are stored, and none is passed over.
var fixedSettings = url.Values{
	"wait_end_of_query":                {"1"},
	"wait_for_async_insert":            {"1"},
	"insert_distributed_sync":          {"1"},
	"input_format_skip_unknown_fields": {"0"},
	"input_format_allow_errors_num":    {"0"},
	"input_format_allow_errors_ratio":  {"0"},
	"date_time_input_format":           {"best_effort"},
}

const tokenSetting = "insert_deduplication_token"

type server struct {
	client   *httpclient.Client
	url      string
	settings url.Values // of an insert
}

func newServer(s *settings, setup *node.Setup) (*server, error) {
	const maxReplyBytes = 16 << 20
	client, err := s.NewClient(s.Endpoint.String(), maxReplyBytes, setup)
	inserts := maps.Clone(fixedSettings)
	inserts.Set("async_insert", "0") // the rows are a batch already, and would wait for others
	for _, setting := range s.InsertSettings {
		if fixedSettings.Has(setting.Key) || slices.Contains([]string{tokenSetting, "distributed_foreground_insert", "query", "database", "user", "password"}, setting.Key) {
			err = errors.Join(err, config.Wrongf("INSERT_SETTINGS", "cannot set %s, which the sink does itself", setting.Key))
		}
		inserts.Set(setting.Key, setting.Value)
	}
	return &server{client, s.Endpoint.String() + "/?", inserts}, err
}

var nameEscaper = strings.NewReplacer(`\`, `\\`, "`", "\\`", "\x00", `\0`, "\n", `\n`)

// quote makes one name of any text.
func quote(name string) string {
	return "`" + nameEscaper.Replace(name) + "`"
}

func (s *server) insert(ctx context.Context, statement, token string, rows []byte) error {
	settings := maps.Clone(s.settings)
	settings.Set(tokenSetting, token)
	answer, err := s.query(ctx, statement, settings, rows)
	if failure, isAnswer := errors.AsType[*exception](err); isAnswer && failure.isOfRows {
		return bulk.Refused(err)
	}
	if len(bytes.TrimSpace(answer)) > 0 { // an exception that came after the status, or some other server's page
		return fmt.Errorf("the answer to an insert is not empty: %s", s.client.Quote(answer))
	}
	return err
}

func (s *server) query(ctx context.Context, statement string, settings url.Values, data []byte) ([]byte, error) {
	address := s.url + "query=" + url.QueryEscape(statement)
	if settings != nil {
		address += "&" + settings.Encode()
	}
	reply, err := s.client.Do(ctx, httpclient.Request{Method: http.MethodPost, URL: address, Body: data})
	if err != nil {
		return nil, err
	}
	code, _ := strconv.Atoi(reply.Header.Get("X-ClickHouse-Exception-Code")) // a proxy's answer has none
	if reply.Status == http.StatusOK && code == 0 {
		return reply.Body, nil
	}
	isOfRows := reply.Status == http.StatusRequestEntityTooLarge || slices.Contains(codesOfRows, code) ||
		code != 0 && (bytes.Contains(reply.Body, []byte("(while reading the value of key ")) || bytes.Contains(reply.Body, []byte("Too many partitions for single INSERT")))
	return nil, &exception{s.client.Refusal(reply), code, isOfRows}
}

// exception is a failure that the server reports. Its status says little, since that is 500 for most.
type exception struct {
	*httpclient.StatusError
	code int
	// isOfRows says that other rows, or fewer, could be stored.
	isOfRows bool
}

func codeOf(err error) int {
	if failure, isAnswer := errors.AsType[*exception](err); isAnswer {
		return failure.code
	}
	return 0
}

const (
	notImplemented = 48 // as for a view
	unknownTable   = 60
	accessDenied   = 497
)

// codesOfRows are the errors that a value causes, as it is read or in a column's expression.
var codesOfRows = []int{
	6, 25, 26, 27, 38, 41, 72, 130, 376, 441, 467, 563, 675, 676, 691, // it cannot be parsed as its type
	69, 128, 131, 306, 321, 407, // it is out of range, or too large
	53, 70, 117, 190, 349, // it has another type or shape
	153, 395, 469, // a division by zero, throwIf, a constraint
}

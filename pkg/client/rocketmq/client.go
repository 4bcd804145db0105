// Package rocketmq speaks RocketMQ's remoting protocol, one request at a time.
//
// Apache's Go client is not used. It adds 2 MB to the binary, lists the network interfaces when any
// node starts, and commits and rebalances on timers of its own.
package rocketmq

import (
	"cmp"
	"context"
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"errors"
	"fmt"
	"maps"
	"net"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/client/network"
	"github.com/numastash/numastash/pkg/config"
	"github.com/numastash/numastash/pkg/retry"
)

// Connection is the settings that the source and the sink share.
type Connection struct {
	NameServers config.List[string] `required:"true" desc:"The name servers, as host:port, separated by semicolons or commas."`
	Topic       string              `required:"true" desc:"The topic, which must exist."`
	AccessKey   string              `desc:"The name to sign requests with."`
	SecretKey   config.Secret       `desc:"The secret key that belongs to ACCESS_KEY."`
	TLS         bool                `desc:"Whether to use TLS."`
	network.TLSFiles
	RequestTimeout time.Duration `default:"10s" unit:"s" desc:"How long one request may take."`
}

// Client calls name servers and brokers. It serves one goroutine at a time.
type Client struct {
	Connection
	links  map[string]link
	opaque int32
}

type link struct {
	net.Conn
	usedAt time.Time
}

// NewClient checks the settings, and connects to nothing yet.
func (c Connection) NewClient() (*Client, error) {
	errs := config.Checks{c.CheckTLS(c.TLS, "TLS=true"), config.Wrong("TOPIC", CheckName(c.Topic))}
	c.NameServers = strings.FieldsFunc(strings.Join(c.NameServers, ";"), func(r rune) bool { return r == ';' || r == ',' || r == ' ' })
	for _, address := range c.NameServers {
		if _, port, _ := net.SplitHostPort(address); port == "" || strings.Contains(address, "/") {
			errs = append(errs, config.Wrongf("NAME_SERVERS", "%q is not host:port", address))
		}
	}
	errs.WrongIf((c.AccessKey == "") != (c.SecretKey == ""), "SECRET_KEY", "and ACCESS_KEY go together")
	return &Client{Connection: c, links: map[string]link{}}, errors.Join(errs...)
}

// CheckName refuses a name that no topic or group can have.
func CheckName(name string) error {
	if !regexp.MustCompile(`^[\w%|-]{0,127}$`).MatchString(name) {
		return fmt.Errorf("%.200q must be up to 127 letters, digits, hyphens and underscores", name)
	}
	return nil
}

// Close closes all connections. The client may be used again.
func (c *Client) Close() error {
	for address := range c.links {
		c.hangUp(address)
	}
	return nil
}

func (c *Client) hangUp(address string) {
	_ = c.links[address].Close() // nothing is on its way
	delete(c.links, address)
}

// refusal is a server's answer that is no success.
type refusal struct {
	code   int
	remark string
}

func (r *refusal) Error() string {
	return fmt.Sprintf("code %d: %.300q", r.code, r.remark)
}

// call fails unless the answer is a success or has one of the accepted codes.
func (c *Client) call(ctx context.Context, address string, request command, accepted ...int) (*command, error) {
	c.opaque++
	request.Opaque = c.opaque
	c.sign(&request)
	reply, err := c.exchange(ctx, address, &request)
	switch {
	case err != nil:
		return nil, fmt.Errorf("%s: %w", address, err)
	case reply.Code == success || slices.Contains(accepted, reply.Code):
		return reply, nil
	}
	err = fmt.Errorf("%s answers %w", address, &refusal{reply.Code, reply.Remark})
	// Version 4 reports a refused signature as an error of the system.
	if slices.Contains([]int{noPermission, noSuchTopic, noSuchGroup}, reply.Code) || strings.Contains(reply.Remark, "AclException") {
		err = retry.Misconfigured(err)
	}
	return nil, err
}

func (c *Client) sign(request *command) {
	if c.AccessKey == "" {
		return
	}
	request.Fields["AccessKey"] = c.AccessKey
	mac := hmac.New(sha1.New, []byte(c.SecretKey))
	for _, name := range slices.Sorted(maps.Keys(request.Fields)) {
		mac.Write([]byte(request.Fields[name]))
	}
	mac.Write(request.Body)
	request.Fields["Signature"] = base64.StdEncoding.EncodeToString(mac.Sum(nil))
}

func (c *Client) exchange(ctx context.Context, address string, request *command) (reply *command, err error) {
	ctx, cancel := context.WithTimeout(ctx, c.RequestTimeout)
	defer cancel()
	const longestIdle = time.Minute // a server hangs up after two
	l, isOpen := c.links[address]
	if isOpen && time.Since(l.usedAt) > longestIdle {
		c.hangUp(address)
		isOpen = false
	}
	if !isOpen {
		if l.Conn, err = c.Dial(ctx, address, c.TLS); err != nil {
			return nil, err
		}
	}
	c.links[address] = link{l.Conn, time.Now()}
	stopWatching := context.AfterFunc(ctx, func() { _ = l.Close() })
	for err = request.writeTo(l); err == nil && !reply.answers(request); {
		reply, err = readCommand(l)
	}
	if !stopWatching() || err != nil {
		c.hangUp(address)
		return nil, cmp.Or(ctx.Err(), network.MarkTLS(err), err)
	}
	return reply, nil
}

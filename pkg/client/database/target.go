package database

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/numastash/numastash/pkg/config"
)

// target is what a connection string says.
type target struct {
	*dialect
	host, name     string
	user, password string
	connectTimeout time.Duration
	parameters     url.Values // under the driver's names
	// hasPasswordParameter says that an unknown parameter may be the rest of a password that holds a separator.
	hasPasswordParameter bool
}

// No error quotes the string, since a password may be anywhere in one that is malformed.
var errMalformed = errors.New("it is not of the form scheme://host:port/name?key=value; write special characters of a password as %XX, or use PASSWORD")

// strayPassword matches a password that a wrong separator has made part of something else.
var strayPassword = regexp.MustCompile(`(?i)(?:password|passwd|pwd)\s*[=:]`)

// parseTarget refuses a string in which a password may have ended up in a part that messages name.
func parseTarget(text string) (*target, error) {
	t, err := parseByScheme(text)
	if err != nil {
		return nil, err
	}
	named := []string{t.host, t.name, t.user}
	for name, values := range t.parameters {
		if !strings.Contains(strings.ToLower(name), "password") {
			named = append(named, values...)
		}
	}
	if slices.ContainsFunc(named, strayPassword.MatchString) {
		return nil, errors.New("a password stands inside another part of it; check the separator before that, or use PASSWORD")
	}
	return t, nil
}

func parseByScheme(text string) (*target, error) {
	isJDBC := strings.HasPrefix(strings.ToLower(text), "jdbc:")
	if isJDBC {
		text = text[len("jdbc:"):]
	}
	scheme, rest, _ := strings.Cut(text, ":")
	scheme = strings.ToLower(scheme)
	switch scheme {
	case "postgres", "postgresql":
		return parsePostgres(rest, isJDBC)
	case "mysql", "mariadb":
		return parseMySQL(rest, scheme == "mariadb")
	case "sqlserver":
		return parseSQLServer(rest, isJDBC)
	case "oracle":
		return parseOracle(rest, isJDBC)
	case "sqlite", "file":
		return parseSQLite(rest)
	}
	return nil, errors.New("it must start with postgresql:, mysql:, mariadb:, sqlserver:, oracle: or sqlite:, with or without jdbc: before that")
}

var startsAsParameter = regexp.MustCompile(`^(?:[\w. +-]|%20)+=`)

// parseURL reads what follows a URL's scheme.
func parseURL(d *dialect, text string) (*target, error) {
	u, err := url.Parse("postgres:" + text) // the one scheme for which Go takes a list of hosts
	if err != nil || !strings.HasPrefix(text, "//") || strings.Contains(text, "#") || strings.Contains(u.Path, "@") {
		return nil, errMalformed
	}
	if address, _, _ := strings.Cut(text, "?"); strings.ContainsAny(address[strings.LastIndex(address, "@")+1:], ";&=") {
		return nil, errMalformed
	}
	t := &target{dialect: d, host: u.Host, name: strings.TrimPrefix(u.Path, "/"), user: u.User.Username()}
	t.password, _ = u.User.Password()
	if t.parameters, err = url.ParseQuery(u.RawQuery); err != nil {
		return nil, errMalformed
	}
	for pair := range strings.FieldsFuncSeq(u.RawQuery, func(r rune) bool { return r == '&' }) {
		if !startsAsParameter.MatchString(pair) {
			return nil, errMalformed
		}
	}
	t.hasPasswordParameter = strayPassword.MatchString(u.RawQuery)
	t.user, t.password = cmp.Or(t.take("user"), t.user), cmp.Or(t.take("password"), t.password)
	return t, nil
}

// take removes a parameter, in any letter case, and returns its value.
func (t *target) take(name string) (value string) {
	for given := range t.parameters {
		if strings.EqualFold(given, name) {
			value = t.parameters.Get(given)
			t.parameters.Del(given)
		}
	}
	return value
}

func (t *target) takeTimeout(name string, unit time.Duration) error {
	text := t.take(name)
	if text == "" {
		return nil
	}
	count, err := strconv.ParseUint(text, 10, 31)
	if err != nil || count == 0 {
		return fmt.Errorf("the parameter %s must be a whole number above 0", name)
	}
	t.connectTimeout = time.Duration(count) * unit
	return nil
}

// parameter is one that we honour.
type parameter struct {
	driverName string // empty if the driver always does what it asks for
	values     string // those allowed, with spaces between; empty for all
}

// translate gives the parameters their driver's names, and refuses each that is not known.
func (t *target) translate(known map[string]parameter) error {
	names, given := slices.Sorted(maps.Keys(known)), t.parameters
	t.parameters = url.Values{}
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(given)) {
		i := slices.IndexFunc(names, func(known string) bool { return strings.EqualFold(known, name) })
		if i < 0 {
			hint := config.Suggest(name, names)
			if strings.HasSuffix(strings.ToLower(name), "timezone") {
				hint = "; use TIMEZONE"
			}
			if t.hasPasswordParameter {
				errs = append(errs, fmt.Errorf("a parameter is not supported for %s%s; it is named once the password is in PASSWORD instead", t.product, hint))
				continue
			}
			errs = append(errs, fmt.Errorf("the parameter %s is not supported for %s%s", name, t.product, hint))
			continue
		}
		p, value := known[names[i]], given.Get(name)
		if p.values != "" {
			value = strings.ToLower(value)
		}
		switch {
		case len(given[name]) > 1 || t.parameters.Has(p.driverName):
			errs = append(errs, fmt.Errorf("the parameter %s is given twice", name))
		case p.values != "" && !slices.Contains(strings.Fields(p.values), value):
			errs = append(errs, fmt.Errorf("the parameter %s can only be %s", name, strings.ReplaceAll(p.values, " ", ", ")))
		case p.driverName != "":
			t.parameters.Set(p.driverName, value)
		}
	}
	return errors.Join(errs...)
}

func (t *target) url(scheme, path string) string {
	u := url.URL{Scheme: scheme, Host: t.host, Path: "/" + path, RawQuery: strings.ReplaceAll(t.parameters.Encode(), "+", "%20")}
	if t.password != "" {
		u.User = url.UserPassword(t.user, t.password)
	} else if t.user != "" {
		u.User = url.User(t.user)
	}
	return u.String()
}

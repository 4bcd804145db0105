package config_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/config"
)

func TestSecretsFromFiles(t *testing.T) {
	path := filepath.Join(t.TempDir(), "secret")
	if err := os.WriteFile(path, []byte("\ufeffopen sesame\r\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	for name, scopeOf := range map[string]func(*config.Variables) *config.Scope{
		"N_PASSWORD": func(v *config.Variables) *config.Scope { return v.Scope("n") },
		"password":   func(v *config.Variables) *config.Scope { return stepScope(t, v, "password_file: "+path) },
		"S":          func(v *config.Variables) *config.Scope { return stepScope(t, v, "password: ${S}") },
	} {
		v := config.NewVariables(variables{"N_PASSWORD_FILE": path, "S_FILE": path}, nil)
		if got, err := load(scopeOf(v)); err != nil || got.Password != "open sesame" {
			t.Errorf("%s is %q, %v", name, string(got.Password), err)
		}
		if got := v.Redact("open sesame!"); got != "${"+name+"}!" {
			t.Errorf("%s is shown as %s", name, got)
		}
	}
	if _, err := load(config.NewVariables(variables{"N_PASSWORD_FILE": path, "N_PASSWORD": "x"}, nil).Scope("n")); err == nil {
		t.Error("a value and a file were both accepted")
	}
	if _, err := load(config.NewVariables(variables{"N_PASSWORD_FILE": path + "s"}, nil).Scope("n")); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("a missing file gives %v", err)
	}
}

func TestSecretsStayOutOfErrors(t *testing.T) {
	for _, secret := range []string{"QzQz", " QzQz\"\n", "[QzQz,", "QzQz]" + strings.Repeat("long", 50)} {
		options := `{port: "${S}", mode: "${S}", max_wait: "${S}", tls_verify: "${S}", target: "[${S}", sizes: ["${S}"], flags: {"${S}": 5}}`
		_, err := load(stepScope(t, config.NewVariables(variables{"S": secret}, nil), options))
		if len(config.Split(err)) != 7 || strings.Contains(strings.ToLower(err.Error()), "qzqz") {
			t.Errorf("%q gives:\n%v", secret, err)
		}
	}
}

func TestRedact(t *testing.T) {
	v := config.NewVariables(variables{"A": "pass word/\x01", "B": "pass word/\x01 and more", "SHORT": "no"}, nil)
	if _, err := v.Expand("${A}${B}${SHORT}"); err != nil {
		t.Fatal(err)
	}
	v.Hide("URL", "postgres://db/a")
	v.Hide("K", "s3cr/et+v al==")
	v.Hide("E", "a%25&amp;b")
	for text, want := range map[string]string{
		"a pass word/\x01, pass word/\x01 and more":   "a ${A}, ${B}",
		`"pass word/\x01" "pass word/\u0001"`:         `"${A}" "${A}"`,
		"/pass%20word%2F%01?p=pass+word%2F%01":        "/${A}?p=${A}",
		`"a \"long\" text: pass wo" ("pass w ...")`:   `"a \"long\" text: ${A}" ("${A} ...")`,
		`a long text before the user "postgres"`:      `a long text before the user "postgres"`,
		`postgres://db/a`:                             `${URL}`,
		`s3cr%2Fet%2Bv%20al%3D%3D s3cr/et%2bv+al%3d=`: `${K} ${K}`,
		`s3cr\/et\u002Bv al== s3cr\\/et\\u002bv al==`: `${K} ${K}`,
		`s3cr&#x2F;et&#43;v al&equals;=`:              `${K}`,
		`a%25&amp;b a%2525%26amp%3Bb a%25&amp;amp;b`:  `${E} ${E} ${E}`,
		"no passport, no pass":                        "no passport, no pass",
	} {
		if got := v.Redact(text); got != want {
			t.Errorf("%q is shown as %q, want %q", text, got, want)
		}
	}
}

func TestSecretsDoNotPrint(t *testing.T) {
	holder := struct{ Password config.Secret }{"qzqz"}
	encoded, err := json.Marshal(holder)
	if shown := fmt.Sprintf("%v %+v %#v %q %s", holder, holder, holder, holder.Password, encoded); err != nil || strings.Contains(shown, "qzqz") {
		t.Errorf("got %s, %v", shown, err)
	}
}

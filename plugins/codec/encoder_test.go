package codecs_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/nodetest"
)

// encoderOf takes options as NAME=value, with " & " between them.
func encoderOf(options string, purpose codec.Destination) (*codec.Encoder, error) {
	variables := map[string]string{}
	for option := range strings.SplitSeq(options, " & ") {
		name, value, _ := strings.Cut(option, "=")
		variables[name] = value
	}
	return nodetest.NewEncoder(variables, purpose)
}

func TestEncode(t *testing.T) {
	const csv = "CODEC=csv & CSV_COLUMNS=[a, b]"
	for _, c := range []struct{ options, in, want, end string }{
		{"CODEC=json", `{"b": 1.10, "a": 1}`, `{"b": 1.10, "a": 1}`, "\n"},
		{"CODEC=json", "{\n\"a\": 1}\n", `{"a":1}`, "\n"},
		{"CODEC=json", "a\nb", `{"message":"a\nb"}`, "\n"},
		{"CODEC=json", "\xff", `{"message":"\\xFF","tags":["_charsetfailure"]}`, "\n"},
		{"CODEC=line", `{"message":"a b"}`, "a b", "\n"},
		{"CODEC=line", `{"other": 1}`, `{"other": 1}`, "\n"},
		{"CODEC=line & FORMAT=%{a}!", `{"a":1}`, "1!", "\n"},
		{"CODEC=plain & FORMAT=<%{a}>", `{"a":1}`, "<1>", ""},
		{"CODEC=raw", "\xff\n\x00", "\xff\n\x00", ""},
		{csv, `{"b":1.10,"a":"x","c":3}`, "x,1.10", "\n"},
		{csv, `{"a":null}`, ",", "\n"},
		{csv, `{"a":"say \"hi\"\nnow","b":[1,2]}`, "\"say \"\"hi\"\"\nnow\",\"[1,2]\"", "\n"},
		{csv, `{"a":"=1+1","b":"@SUM(A1)"}`, "'=1+1,'@SUM(A1)", "\n"},
		{csv, `{"a":" +A1","b":"-2+3"}`, "' +A1,'-2+3", "\n"},
		{csv, `{"a":"\t=A1","b":"x;=A1"}`, "\"'\t=A1\",\"x;=A1\"", "\n"},
		{csv, `{"a":-1.5e3,"b":"-7"}`, "-1.5e3,-7", "\n"},
		{csv + " & CSV_KEEP_FORMULAS=true", `{"a":"+49 30 1234","b":"=A1"}`, "+49 30 1234,=A1", "\n"},
		{csv, `{"a":"-","b":true}`, "-,true", "\n"},
		{csv + " & CSV_SEPARATOR=Tab", `{"a":1,"b":2}`, "1\t2", "\n"},
		{csv + " & CSV_SEPARATOR=|", `{"a":"x|y","b":2}`, `"x|y"|2`, "\n"},
		{"CODEC=csv & CSV_COLUMNS=a", `{}`, `""`, "\n"},
		{"CODEC=debug", `{"a":[1,{"b":null}],"c":{}}`,
			"{\n  \"a\" => [\n    [0] 1\n    [1] {\n      \"b\" => null\n    }\n  ]\n  \"c\" => {}\n  \"@metadata\" => {\n    \"from\" => \"here\"\n  }\n}", "\n"},
	} {
		for end, purpose := range map[*string]codec.Destination{
			new(""): codec.ToMessages, &c.end: codec.ToFiles,
		} {
			encoder, err := encoderOf(c.options, purpose)
			e := event.New(event.DefaultLimits)
			if err = errors.Join(err, e.Reset(&event.Message{Payload: []byte(c.in), Metadata: []byte(`{"from":"here"}`)})); err != nil {
				t.Fatal(err)
			}
			if got, err := encoder.Append([]byte(">"), e); string(got) != ">"+c.want+*end || err != nil {
				t.Errorf("%s writes %q as %q, %v", c.options, c.in, got, err)
			}
		}
	}
}

func TestAnEventThatIsTooLargeToParseMakesNoEmptyRow(t *testing.T) {
	for _, options := range []string{"CODEC=csv & CSV_COLUMNS=a", "CODEC=parquet & PARQUET_SCHEMA={a: long}"} {
		encoder, err := encoderOf(options, codec.ToFiles)
		if err != nil {
			t.Fatal(err)
		}
		e := event.New(event.Limits{Depth: 9, Values: 1})
		_ = e.Reset(&event.Message{Payload: []byte(`{"a":1,"b":2}`)})
		if got, err := encoder.Append(nil, e); !errors.Is(err, event.ErrTooManyValues) {
			t.Errorf("%s writes %q, %v", options, got, err)
		}
	}
}

func TestHeaderAndLineEnd(t *testing.T) {
	for options, want := range map[string]string{
		`CODEC=csv & CSV_COLUMNS=["@timestamp", "[a][b]", "=x", "c;d"] & CSV_SEPARATOR=;`: "@timestamp;a.b;'=x;\"c;d\"\n\n",
		`CODEC=line & DELIMITER=\r\n`: "\r\n",
		`CODEC=line & DELIMITER=--`:   "--",
	} {
		if encoder, err := encoderOf(options, codec.ToStream); err != nil || encoder.Layout.Header+encoder.LineEnd != want {
			t.Errorf("%s gives %+v, %v", options, encoder, err)
		}
	}
}

func TestWrongEncodings(t *testing.T) {
	files, messages := codec.ToFiles, codec.ToMessages
	for _, c := range []struct {
		purpose       codec.Destination
		options, want string
	}{
		{files, "FORMAT=%{a}", "X_FORMAT: needs CODEC=line or plain"},
		{files, "CODEC=plain & DELIMITER=;", "X_DELIMITER: needs CODEC=line"},
		{files, "CSV_COLUMNS=a", "X_CSV_COLUMNS: needs CODEC=csv"},
		{files, "CSV_SEPARATOR=;", "X_CSV_SEPARATOR: needs CODEC=csv"},
		{files, "PARQUET_SCHEMA={a: long}", "X_PARQUET_SCHEMA: needs CODEC=parquet"},
		{files, "PARQUET_COMPRESSION=SNAPPY", "X_PARQUET_COMPRESSION: needs CODEC=parquet"},
		{files, "CODEC=csv", "X_CSV_COLUMNS: must name the columns"},
		{files, "CODEC=csv & CSV_COLUMNS=a & CSV_SEPARATOR=ab", "X_CSV_SEPARATOR: must be one character"},
		{files, "CODEC=parquet", "X_PARQUET_SCHEMA: must name the columns"},
		{files, `CODEC=parquet & PARQUET_SCHEMA={a.b: long, "[a][b]": long}`, "X_PARQUET_SCHEMA: two columns are named a.b"},
		{files, "CODEC=parquet & PARQUET_SCHEMA={a: text}", `X_PARQUET_SCHEMA: a: "text" is not a type`},
		{files, "CODEC=parquet & PARQUET_SCHEMA={a: decimal(39,2)}", "X_PARQUET_SCHEMA: a: decimal(p,s) has 1 to 38 digits"},
		{messages, "CODEC=parquet & PARQUET_SCHEMA={a: long}", "X_CODEC: parquet makes whole files"},
		{messages, "CODEC=line & DELIMITER=;", "X_DELIMITER: has no use here"},
	} {
		if _, err := encoderOf(c.options, c.purpose); err == nil || !strings.HasPrefix(err.Error(), c.want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s gives %v", c.options, err)
		}
	}
}

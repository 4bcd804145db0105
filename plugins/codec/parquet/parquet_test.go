package parquet_test

import (
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/codec"
	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testkit/codectest"
)

// The rows of testdata/types.sql.
const types = `{"text":"é\"","yes":true,"small":-5,"long":9007199254740993,"u32":4294967295,"u64":18446744073709551615,"single":0.1,"whole":3.0,"nan":"NaN",` +
	`"d4":-0.05,"d18":123456789012345.678,"d38":-1234567890123456789012345678.0123456789,"day":"1969-12-31","clock":"17:05:00.25",` +
	`"local":"1969-12-31T23:59:59.5","utc":"2026-03-04T05:06:07.123456Z","nanos":"2026-03-04T05:06:07.123456789",` +
	`"span":{"months":14,"days":3,"milliseconds":1000},"id":"00112233-4455-6677-8899-aabbccddeeff","bytes":"/wA=","doc":{"a":[1]},"choice":"b",` +
	`"lists":[[1,null],[],null,[2]],"structs":[{"k":"x","l":[1,2]},null,{"k":null,"l":[]}],"pairs":{"1":["a"],"2":null},"nested":{"only":{"n":1}}} ` +
	`{"text":null,"yes":null,"small":null,"long":null,"u32":null,"u64":null,"single":null,"whole":null,"nan":null,"d4":null,"d18":null,"d38":null,` +
	`"day":null,"clock":null,"local":null,"utc":null,"nanos":null,"span":null,"id":null,"bytes":null,"doc":null,"choice":null,` +
	`"lists":[],"structs":null,"pairs":{},"nested":{"only":null}}`

var decoder = codectest.NewDecoder("parquet", 0)

// DuckDB wrote types.parquet from types.sql, and groups.parquet from range(5000) in row groups of 2,048. PyArrow wrote the types that DuckDB cannot.
func TestStoredFiles(t *testing.T) {
	testkit.Equal(t, "rows", codectest.Records(decoder, testkit.ReadFile(t, "testdata/types.parquet"), false), types)
	testkit.Equal(t, "rows", codectest.Records(decoder, testkit.ReadFile(t, "testdata/pyarrow.parquet"), false), `{"half":1.5,"int96":"2026-03-04T05:06:07.123456Z"}`)
	groups := testkit.ReadFile(t, "testdata/groups.parquet")
	for _, done := range []int64{0, 1, 2048, 2049, 5000} {
		next := done
		testkit.Check(t, decoder.Resume(codec.Stream{Reader: strings.NewReader(groups), From: codec.Position{Offset: done}}, func(r codec.Record) error {
			testkit.Equal(t, "the row", fmt.Sprint(string(r.Data), r.After.Offset), fmt.Sprintf(`{"range":%d}%d`, next, next+1))
			next++
			return nil
		}))
		testkit.Equal(t, "rows", next, 5000)
	}
}

func TestWhatDuckDBWrites(t *testing.T) {
	if _, err := exec.LookPath("duckdb"); err != nil {
		t.Skip("duckdb is not on PATH")
	}
	for _, compression := range []string{"snappy", "gzip", "zstd", "lz4_raw", "brotli", "uncompressed"} {
		for _, version := range []string{"v1", "v2"} {
			dir, values := t.TempDir(), strings.NewReplacer()
			if version == "v2" { // the library refuses so large a number in DuckDB's delta encoding
				values = strings.NewReplacer("4294967295", "2147483647")
			}
			duckdb := exec.Command("duckdb", "-c", "set autoinstall_known_extensions = false;"+values.Replace(testkit.ReadFile(t, "testdata/types.sql"))+
				fmt.Sprintf("copy t to 'f.parquet' (compression %s, parquet_version %s)", compression, version))
			duckdb.Dir, duckdb.Env = dir, []string{"TZ=UTC", "HOME=" + dir}
			if output, err := duckdb.CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, output)
			}
			testkit.Equal(t, compression+" "+version, codectest.Records(decoder, testkit.ReadFile(t, dir, "f.parquet"), false), values.Replace(types))
		}
	}
}

func TestDamageIsReported(t *testing.T) {
	whole := testkit.ReadFile(t, "testdata/groups.parquet")
	for _, damaged := range []string{"id,name\n1,ann\n", whole[:len(whole)-1], whole[:100] + strings.Repeat("\xff", 3000) + whole[3100:]} {
		if got := codectest.Records(decoder, damaged, false); !strings.Contains(got, "Parquet file") {
			t.Errorf("got %.200s", got)
		}
	}
}

func TestASizeIsNotTakenOnTrust(t *testing.T) {
	const compressedSizeAt, snappySizeAt, gibibyte = 9, 21, "\xfe\xff\xff\xff\x07"
	whole := testkit.ReadFile(t, "testdata/types.parquet")
	for _, at := range []int{compressedSizeAt, snappySizeAt} {
		if got := codectest.Records(decoder, whole[:at]+gibibyte+whole[at+len(gibibyte):], false); !strings.Contains(got, "from its row group 1 on") {
			t.Errorf("got %.200s", got)
		}
	}
}

func TestAListInTheFooterIsNotTakenOnTrust(t *testing.T) {
	const schemaOfTwoBillionNodes = "\x15\x02\x19\xfc\xfe\xff\xff\xff\x07"
	if got := codectest.Records(decoder, "PAR1"+schemaOfTwoBillionNodes+"\x09\x00\x00\x00PAR1", false); !strings.Contains(got, "not a whole Parquet file") {
		t.Errorf("got %s", got)
	}
}

func FuzzRowsAreJSON(f *testing.F) {
	f.Add(testkit.ReadFile(f, "testdata/types.parquet"))
	f.Fuzz(func(t *testing.T, file string) {
		_ = decoder.Decode(strings.NewReader(file), func(r codec.Record) error { // most are damaged
			if r.Failure == "" && !json.Valid(r.Data) {
				t.Errorf("got %s", r.Data)
			}
			return nil
		})
	})
}

package test

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/parquet-go/parquet-go"

	"github.com/numastash/numastash/test/testserver"
)

func writeSecret(t *testing.T, dir, name string, data map[string]string) string {
	secret, err := json.Marshal(map[string]any{"kind": "Secret", "metadata": map[string]string{"name": name}, "stringData": data})
	check(t, err)
	return writeFile(t, dir, "secret.yaml", string(secret))
}

func TestSensorsExample(t *testing.T) {
	t.Parallel()
	for _, grpc := range []string{"--grpc=false", "--grpc=true"} {
		t.Run(grpc, func(t *testing.T) {
			t.Parallel()
			broker, db, dir := testserver.NewMosquitto(t), testserver.NewSQL(t, testserver.PostgreSQL), withExamples(t)
			db.Exec(readFile(t, repository(t, "examples/sensors/averages.sql")))
			broker.OpenSession("example", "sensors/#")
			reading := func(sensor, at, celsius string) string {
				return fmt.Sprintf(`{"sensor":%q,"at":"2026-03-02T%sZ","celsius":%s}`, sensor, at, celsius)
			}
			broker.Publish("sensors/hall", reading("boiler", "09:00:10", "60"), reading("door", "09:01:00", "18.5"), reading("boiler", "09:05:05", "62.1"),
				reading("boiler", "09:04:59", "61"), reading("boiler", "09:06:00", "999"), reading("boiler", "09:21:00", "65.1"), reading("door", "10:00:00", "19"))
			numastash(t, dir, "run", grpc, "--once", "--state", "state", "examples/sensors/pipeline.yaml", writeSecret(t, dir, "connections", map[string]string{
				"MQTT_BROKER": broker.Address, "MQTT_CLIENT_ID": "example", "MQTT_BATCH_IDLE": "500ms", "JDBC_CONNECTION_STRING": db.URL,
			}))
			got := db.Texts("SELECT concat_ws(' ', sensor, to_char(period AT TIME ZONE 'UTC', 'HH24:MI'), celsius, readings) FROM averages ORDER BY sensor, period")
			if want := []string{
				"boiler 09:00 60.50 2", "boiler 09:05 62.10 1", "boiler 09:10 63.10 0", "boiler 09:15 64.10 0", "boiler 09:20 65.10 1",
				"door 09:00 18.50 1", "door 10:00 19.00 1",
			}; !slices.Equal(got, want) {
				t.Errorf("the table has %q, want %q", got, want)
			}
			if rejected := readFile(t, dir, "out/rejected-readings.jsonl"); strings.Count(rejected, "\n") != 1 || !strings.Contains(rejected, `"celsius":999`) {
				t.Errorf("these were rejected: %s", rejected)
			}
		})
	}
}

func TestJoinCSVExample(t *testing.T) {
	t.Parallel()
	type sale struct {
		Order int64  `parquet:"order"`
		Total int64  `parquet:"total,decimal(2:10)"`
		City  string `parquet:"city,optional"`
		Email string `parquet:"email,optional"`
		Card  string `parquet:"card,optional"`
	}
	const key = "a key that only this test has"
	hashed := func(text string) string {
		mac := hmac.New(sha256.New, []byte(key))
		mac.Write([]byte(text))
		return fmt.Sprintf("%x", mac.Sum(nil))
	}
	want := []sale{
		{1001, 1990, "Oslo", hashed("orders@kettle.example"), "************1234"},
		{1002, 24900, "Lyon", hashed("post@corner.example"), "************5678"},
		{1003, 325, "Oslo", hashed("orders@kettle.example"), "************1234"},
		{1004, 1200, "", "", ""},
	}
	for _, grpc := range []string{"--grpc=false", "--grpc=true"} {
		dir := withExamples(t)
		numastash(t, dir, "run", grpc, "examples/join-csv/pipeline.yaml", writeSecret(t, dir, "masking", map[string]string{"key": key}))
		var got []sale
		paths, _ := filepath.Glob(dir + "/out/*")
		for _, path := range paths {
			sales, err := parquet.ReadFile[sale](path)
			check(t, err)
			got = append(got, sales...)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s gives %v, want %v", grpc, got, want)
		}
	}
}

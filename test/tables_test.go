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

	"github.com/numastash/numastash/test/testkit"
	"github.com/numastash/numastash/test/testserver"
)

func writeSecret(t *testing.T, dir, name string, data map[string]string) string {
	secret, err := json.Marshal(map[string]any{"kind": "Secret", "metadata": map[string]string{"name": name}, "stringData": data})
	testkit.Check(t, err)
	return testkit.WriteFile(t, dir, "secret.yaml", string(secret))
}

func TestSensorsExample(t *testing.T) {
	t.Parallel()
	for _, grpc := range []string{"--grpc=false", "--grpc=true"} {
		t.Run(grpc, func(t *testing.T) {
			t.Parallel()
			broker, db, dir := testserver.NewMosquitto(t), testserver.NewSQL(t, testserver.PostgreSQL), withExamples(t)
			db.Exec(testkit.ReadFile(t, repository(t, "examples/sensors/averages.sql")))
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
			if rejected := testkit.ReadFile(t, dir, "out/rejected-readings.jsonl"); strings.Count(rejected, "\n") != 1 || !strings.Contains(rejected, `"celsius":999`) {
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
			testkit.Check(t, err)
			got = append(got, sales...)
		}
		if !slices.Equal(got, want) {
			t.Errorf("%s gives %v, want %v", grpc, got, want)
		}
	}
}

func TestPostgresToKafkaExample(t *testing.T) {
	product := testserver.PostgreSQL
	if !testserver.HasSQL(product) {
		t.Log("there is no PostgreSQL, so SQLite stands in")
		product = testserver.SQLite
	}
	for _, grpc := range []string{"--grpc=false", "--grpc=true"} {
		t.Run(grpc, func(t *testing.T) {
			t.Parallel()
			db, brokers, dir := testserver.NewSQL(t, product), testserver.NewKafka(t), t.TempDir()
			topic := brokers.NewTopic(1)
			secretFile := writeSecret(t, dir, "connections", map[string]string{"JDBC_CONNECTION_STRING": db.URL, "KAFKA_BROKERS": brokers.Brokers})
			for _, change := range []string{
				testkit.ReadFile(t, repository(t, "examples/postgres-to-kafka/orders.sql")),
				"INSERT INTO orders VALUES (2, 'late', 1.25, '2026-03-02 09:06:00')",
				"UPDATE orders SET total = 9.95, updated_at = '2026-03-02 09:10:00' WHERE id = 1",
				"DELETE FROM orders WHERE id = 2",
			} {
				db.Exec(change)
				numastash(t, dir, "run", grpc, "--once", "--state", "state", "--set", "changes.KAFKA_TOPIC="+topic,
					repository(t, "examples/postgres-to-kafka/pipeline.yaml"), secretFile)
			}
			var got []string
			for _, record := range brokers.Consume(topic) {
				got = append(got, string(record.Key)+" "+string(record.Value))
			}
			if want := []string{
				`1 {"id":1,"customer":"north-depot","total":19.95,"updated_at":"2026-03-02T09:00:00.000Z"}`,
				`9007199254740993 {"id":9007199254740993,"customer":null,"total":240.25,"updated_at":"2026-03-02T09:10:00.000Z"}`,
				`2 {"id":2,"customer":"late","total":1.25,"updated_at":"2026-03-02T09:06:00.000Z"}`,
				`1 {"id":1,"customer":"north-depot","total":9.95,"updated_at":"2026-03-02T09:10:00.000Z"}`,
			}; !slices.Equal(got, want) {
				t.Errorf("the topic has:\n%s", strings.Join(got, "\n"))
			}
		})
	}
}

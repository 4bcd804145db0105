package jolt_test

import (
	"strconv"
	"testing"
	"time"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/jolt"
	"github.com/numastash/numastash/plugins/filter/json"
)

func TestCases(t *testing.T) {
	for _, name := range []string{"shift", "operations", "modify", "refused"} {
		t.Run(name, func(t *testing.T) { nodetest.Run(t, "testdata/"+name+".yaml", jolt.Node) })
	}
}

// BenchmarkShiftBesideJSON takes turns between the two, so that the machine's noise hits both alike.
func BenchmarkShiftBesideJSON(b *testing.B) {
	const order = `{"id":9007199254740993,"placed":"2026-03-04T05:06:07.000Z","status":"paid","currency":"EUR",` +
		`"customer":{"name":"Corner Shop","email":"orders@corner.example","address":{"city":"Lyon","zip":"69001"}},` +
		`"lines":[{"sku":"tea-100","quantity":2,"price":4.50},{"sku":"pot-1l","quantity":1,"price":24.90},` +
		`{"sku":"cup-2","quantity":6,"price":3.25}],"meta-channel":"web","meta-campaign":"spring"}`
	const spec = `[{"operation": "shift", "spec": {
		"id": "order.id", "placed|status|currency": "order.&", "meta-*": "meta.&(0,1)",
		"customer": {"name": "buyer.name", "email": "buyer.mail", "address": {"*": "buyer.&"}},
		"lines": {"*": {"sku": "items[&1].product", "quantity": "items[&1].count", "price": "prices.@(1,sku)"}}}}]`
	shift := nodetest.Mapper(b, jolt.Node, map[string]string{"JOLT_SPEC": spec})
	parse := nodetest.Mapper(b, json.Node, map[string]string{"JSON_REMOVE_SOURCE": "true"})
	const batch = 100
	var objects, texts []event.Message
	for range batch {
		objects = append(objects, nodetest.Messages(order)...)
		texts = append(texts, nodetest.Messages(`{"message":`+strconv.Quote(order)+`}`)...)
	}
	timed := func(mapper *node.Mapper, messages []event.Message) time.Duration {
		start := time.Now()
		if out, _, err := mapper.Map(b.Context(), messages); err != nil || out[0].Failed() {
			b.Fatal(out, err)
		}
		return time.Since(start)
	}
	var shifting, parsing time.Duration
	for b.Loop() {
		shifting += timed(shift, objects)
		parsing += timed(parse, texts)
	}
	b.ReportMetric(float64(shifting)/float64(b.N*batch), "ns/shift")
	b.ReportMetric(float64(parsing)/float64(b.N*batch), "ns/json")
	b.ReportMetric(float64(shifting)/float64(parsing), "shift/json")
}

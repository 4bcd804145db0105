//go:build linux

package cluster

import (
	"io"
	"net/http"
	"os"
	"regexp"
	"strconv"
	"testing"
)

// metric is the value of a container's only series with that name, or -1.
func (c *cluster) metric(container, name string) int {
	log, _ := os.ReadFile(c.containers[container].log)
	address := regexp.MustCompile(`"serving metrics" address=(\S+)`).FindSubmatch(log)
	if address == nil {
		return -1
	}
	response, err := http.Get("http://" + string(address[1]) + "/metrics")
	check(c.t, err)
	defer func() { _ = response.Body.Close() }()
	page, err := io.ReadAll(response.Body)
	check(c.t, err)
	value, err := strconv.Atoi(string(regexp.MustCompile(`numastash_` + name + `\{.*\} (\d+)`).FindSubmatch(page)[1]))
	check(c.t, err)
	return value
}

func TestARetriedEventCountsOnce(t *testing.T) {
	const serves = "NUMASTASH_METRICS_ADDR=127.0.0.1:0"
	for name, shape := range shapes {
		t.Run(name, func(t *testing.T) {
			f := newFolder(t, map[string]string{"in/a": `{"to":"a"} {"to":"taken"} {"to":"a"} {"to":"taken"}`, "out/taken": ""})
			c := withPipeline(f, shape(fromFiles("FILE_CODEC=json", serves), chain("map", "[{mutate: {}}]"), toFile("%{to}/events", serves))).deploy()
			await(t, "retries", func() bool { return c.metric("sink", "retries_total") >= 5 })
			if waiting := c.metric("source", "source_backlog_events"); name == "MonoVertex" && waiting == 0 {
				t.Error("the source has no backlog while the sink is blocked")
			}
			check(t, os.Remove(f.join("out/taken")))
			await(t, "all events", func() bool { return c.metric("sink", "events_out_total") == 4 })
			await(t, "an empty backlog", func() bool { return c.metric("source", "source_backlog_events") == 0 })
			if in, rejected := c.metric("sink", "events_in_total"), c.metric("sink", "events_rejected_total"); in != 4 || rejected != 2 {
				t.Errorf("%d events count as input, and %d as rejected", in, rejected)
			}
		})
	}
}

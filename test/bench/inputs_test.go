package bench

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"
)

// sample makes the lines of an input. At scale 1 a line has about 300 bytes, and a larger scale lengthens its list or its text.
type sample struct {
	*rand.Rand
	number, scale int
}

// inputs are what a case in testdata/nodes.yaml can name.
var inputs = map[string]func(sample) string{
	"event":  sample.event,
	"access": sample.access,
	"csv":    sample.csv,
	"cef":    sample.cef,
	"json":   func(s sample) string { return asJSON(map[string]string{"message": s.event()}) },
	"cri":    func(s sample) string { return s.time().Format(time.RFC3339Nano) + " stdout F " + s.access() },
	"syslog": func(s sample) string { return "<38>" + s.time().Format(time.Stamp) + " web-1 nginx[42]: " + s.access() },
	"tokens": func(s sample) string {
		return asJSON(map[string][]string{"tokens": strings.Fields(s.words(40 * s.scale))})
	},
	"pairs": func(s sample) string {
		return s.repeat(4, " ", func(i int) string {
			return fmt.Sprintf(`user%d=u%d note%d="%s" path%d=/v2/invoices/%d`, i, s.IntN(1e5), i, s.words(4), i, s.IntN(1e6))
		})
	},
	"trace": func(s sample) string {
		return "ERROR " + s.words(6) + s.repeat(4, "", func(int) string {
			return fmt.Sprintf("\n\tat org.shop.billing.Invoices.send(Invoices.java:%d)", s.IntN(900))
		})
	},
	"xml": func(s sample) string {
		items := s.repeat(2, "", func(int) string {
			return fmt.Sprintf(`<item sku="s%d"><name>%s</name><price>%.2f</price></item>`, s.IntN(1e4), s.words(2), 90*s.Float64())
		})
		return fmt.Sprintf(`<order id="%d" at="%s"><customer><name>Lee &amp; Sons</name><city>Oslo</city></customer>%s<note>%s</note></order>`,
			s.number, s.time().Format(time.RFC3339), items, s.words(4))
	},
}

func (s sample) time() time.Time {
	return time.Date(2026, time.March, 1, 0, 0, s.number, 0, time.UTC)
}

func (s sample) repeat(count int, separator string, part func(i int) string) string {
	parts := make([]string, count*s.scale)
	for i := range parts {
		parts[i] = part(i)
	}
	return strings.Join(parts, separator)
}

func (s sample) words(count int) string {
	s.scale = 1
	return s.repeat(count, " ", func(int) string {
		return pick(s.Rand, "the", "invoice", "was", "sent", "Disk", "is", "full", "again", "gateway")
	})
}

// event has 500 different addresses and agents, as a cache would meet them.
func (s sample) event() string {
	visitor := s.IntN(500)
	items := s.repeat(2, ",", func(int) string { return fmt.Sprintf(`{"sku":"s%d","n":%d}`, s.IntN(1e4), 1+s.IntN(9)) })
	return fmt.Sprintf(`{"at":"%s","id":%d,"level":"%s","message":"%s","ip":"10.%d.%d.7","size":"%d kB","load":%.3f,`+
		`"http":{"status":%s,"host":"www.shop%d.co.uk","url":"/find?q=green%%20tea&page=%d"},"agent":"Mozilla/5.0 (X11; Linux) Firefox/%d.0","items":[%s]}`,
		s.time().Format(time.RFC3339), s.number, pick(s.Rand, "DEBUG", "INFO", "INFO", "ERROR"), s.words(5*s.scale), visitor%256, visitor/256, s.IntN(900), s.Float64(),
		pick(s.Rand, "200", "200", "404", "503"), s.IntN(50), s.IntN(99), visitor, items)
}

func (s sample) access() string {
	line, _ := accessLine(s.Rand, s.time())
	return strings.Replace(line, " HTTP/", s.repeat(6, "", func(i int) string { return fmt.Sprintf("&p%d=%d", i, s.IntN(1e9)) })+" HTTP/", 1)
}

func (s sample) csv() string {
	line, _ := csvLine(s.Rand, s.time())
	return line + `,"` + s.words(36*s.scale) + `"`
}

func (s sample) cef() string {
	return fmt.Sprintf("CEF:0|Acme|Wall|2.1|100|Port scan|7|src=10.0.%d.%d dst=192.0.2.9 spt=%d dpt=22 proto=TCP act=blocked suser=u%d rt=%d hits=%d msg=%s",
		s.IntN(256), s.IntN(256), s.IntN(65536), s.IntN(1e4), s.time().UnixMilli(), s.IntN(99), s.words(28*s.scale))
}

func lines(input string, count, scale int) []string {
	all, random := make([]string, count), rand.New(rand.NewPCG(1, 2))
	for i := range all {
		all[i] = inputs[input](sample{random, i, scale})
	}
	return all
}

// workbook has a row for each line, with a cell for each of the parts between its commas.
func workbook(b *testing.B, lines []string) []byte {
	book := excelize.NewFile()
	sheet, err := book.NewStreamWriter("Sheet1")
	check(b, err)
	for i, line := range append([]string{fields(14, "column%d", ",")}, lines...) {
		var cells []any
		for cell := range strings.SplitSeq(line, ",") {
			cells = append(cells, cell)
		}
		check(b, sheet.SetRow(fmt.Sprint("A", i+1), cells))
	}
	check(b, sheet.Flush())
	var content bytes.Buffer
	check(b, book.Write(&content))
	return content.Bytes()
}

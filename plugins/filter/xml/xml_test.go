package xml_test

import (
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/numastash/numastash/pkg/nodetest"
	"github.com/numastash/numastash/plugins/filter/xml"
)

func TestCases(t *testing.T) {
	nodetest.Run(t, "testdata/cases.yaml", xml.Node)
}

func TestADeclaredEncoding(t *testing.T) {
	out := nodetest.Map(t, nodetest.Mapper(t, xml.Node, nil), "<?xml version='1.0' encoding='ISO-8859-1'?><r a='\xe9'/>")
	if want := `{"message":"<?xml version='1.0' encoding='ISO-8859-1'?><r a='é'/>","a":"é"}`; string(out[0].Payload) != want {
		t.Errorf("got %s", out[0].Payload)
	}
}

func TestASlowXPathGivesNoPartOfItsResult(t *testing.T) {
	mapper := nodetest.Mapper(t, xml.Node, map[string]string{"XML_XPATH": `{"//a": found}`, "XML_TIMEOUT": "1ns"})
	out := nodetest.Map(t, mapper, "<r>"+strings.Repeat("<a/>", 5000)+"</r>")[0]
	if strings.Contains(string(out.Payload), "found") || !strings.Contains(out.Reason(), "TIMEOUT") {
		t.Errorf("got %.40s %s", out.Payload, out.Metadata)
	}
}

func TestEventsShareNoXPathState(t *testing.T) {
	mapper := nodetest.Mapper(t, xml.Node, map[string]string{"XML_XPATH": `{"string(//a[2])": n}`, "XML_REMOVE_FIELD": "message"})
	var all sync.WaitGroup
	for n := range 4 {
		all.Go(func() {
			for range 1000 {
				if got := nodetest.Map(t, mapper, fmt.Sprintf("<r><a/><a>%d</a></r>", n))[0].Payload; string(got) != fmt.Sprintf(`{"n":["%d"]}`, n) {
					t.Errorf("%d gives %s", n, got)
					return
				}
			}
		})
	}
	all.Wait()
}

func BenchmarkXML(b *testing.B) {
	const order = `<order id="1001" placed="2026-03-04T05:06:07Z"><customer><name>Corner Shop</name><city>Leeds</city></customer>` +
		`<item sku="T-1" qty="2">Green tea</item><item sku="K-7" qty="1">Kettle</item><total currency="GBP">24.90</total></order>`
	for option, value := range map[string]string{"XML_TARGET": "order", "XML_XPATH": `{//item/@sku: skus, "/order/total/text()": total}`} {
		b.Run(option, func(b *testing.B) {
			mapper := nodetest.Mapper(b, xml.Node, map[string]string{option: value})
			b.SetBytes(int64(len(order)))
			for b.Loop() {
				if out := nodetest.Map(b, mapper, order); out[0].Failed() {
					b.Fatal(out[0].Reason())
				}
			}
		})
	}
}

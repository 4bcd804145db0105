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

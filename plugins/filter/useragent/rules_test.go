package useragent

import (
	"math/rand/v2"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/ua-parser/uap-go/uaparser"
)

const fragments = `Mozilla/5.0 (Linux; Android 13; SM-S918B Build/TP1A)|(iPhone; CPU iPhone OS 17_4_1 like Mac OS X)|(Windows NT 6.1; WOW64)|(X11; Ubuntu; Linux x86_64)|` +
	`AppleWebKit/537.36|Chrome/120.0.6099.71|Mobile Safari/604.1|Version/17.4|Edg/120.0.1|Firefox/128.0|OPR/105.0|SamsungBrowser/23.0|curl/8.5.0|` +
	`(compatible; Googlebot/2.1)|BINGBOT|; HUAWEI P30 Build/x|; Pixel 8)|(Macintosh; Intel Mac OS X 10_15_7)|MSIE 9.0;|CFNetwork/1240.0.4 Darwin/20.6.0|Ünï`

// TEST_USER_AGENTS may name a file with more headers, one on each line.
func TestTheRulesAnswerAsTheirOwnLibraryDoes(t *testing.T) {
	random, pieces := rand.New(rand.NewPCG(1, 2)), strings.Split(fragments, "|")
	more, _ := os.ReadFile(os.Getenv("TEST_USER_AGENTS"))
	headers := strings.Split(string(more), "\n")
	for range 200 {
		random.Shuffle(len(pieces), func(i, j int) { pieces[i], pieces[j] = pieces[j], pieces[i] })
		headers = append(headers, strings.Join(pieces[:1+random.IntN(5)], " "))
	}
	ours, err := builtInRules()
	theirs, _ := uaparser.New()
	if err != nil {
		t.Fatal(err)
	}
	for _, header := range headers {
		c, err := ours.parse(header)
		browser, system := theirs.ParseUserAgent(header), theirs.ParseOs(header)
		got := slices.Concat(c.browser[:patchMinor], c.os[:], c.device[:1])
		want := []string{
			browser.Family, browser.Major, browser.Minor, browser.Patch,
			system.Family, system.Major, system.Minor, system.Patch, system.PatchMinor, theirs.ParseDevice(header).Family,
		}
		if err != nil || !slices.EqualFunc(got, want, func(a, b string) bool { return a == strings.TrimSpace(b) }) {
			t.Errorf("%s:\n got %q (%v)\nwant %q", header, got, err, want)
		}
	}
}

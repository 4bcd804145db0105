package convert_test

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"testing"

	"github.com/numastash/numastash/pkg/lang/convert"
)

func TestSumsAreExact(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var halves [2]convert.Sum
		var terms []string
		want := new(big.Rat)
		for range 1 + random.IntN(40) {
			whole := int64(random.Uint64()) >> random.IntN(64)
			term := fmt.Sprint(whole, []string{"", "", "", ".5", ".001", "e3", ".25e-4", "e-21"}[random.IntN(1+random.IntN(8))])
			exact, _ := new(big.Rat).SetString(term)
			d, _ := convert.ParseDecimal(term)
			halves[random.IntN(2)].Add(d)
			terms, want = append(terms, term), want.Add(want, exact)
			if canonical, _ := new(big.Rat).SetString(string(d.AppendCanonical(nil))); canonical.Cmp(exact) != 0 {
				t.Fatalf("%s is spelt %s", term, d.AppendCanonical(nil))
			}
		}
		halves[0].Merge(halves[1])
		if got, _ := new(big.Rat).SetString(halves[0].String()); got.Cmp(want) != 0 {
			t.Fatalf("the sum of %s is %s, want %s", terms, got, want)
		}
	}
}

package convert_test

import (
	"encoding/json"
	"math/big"
	"strings"
	"testing"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/convert"
)

// Each input is JSON, and gives JSON or else, after a !, part of the error.
var conversions = map[string]map[string]string{
	"integer": {
		`"42"`: `42`, `" +042\t"`: `42`, `"-7.9"`: `-7`, `"-0.9"`: `0`, `".5"`: `0`, `"5."`: `5`, `2.99`: `2`, `12e2`: `1200`,
		`"12,345,678.9"`: `12345678`, `"0.0012e4"`: `12`, `"1e-999999999"`: `0`, `true`: `1`, `false`: `0`,
		`"123456789012345678901234567890"`: `123456789012345678901234567890`, `"1.8446744073709551617e19"`: `18446744073709551617`,
		`"0xFFFFFFFFFFFFFFFFF"`: `295147905179352825855`, `"-0X1.8p1"`: `-3`, `"0x1p70"`: `1180591620717411303424`,
		`""`: `!"" is not an integer`, `"abc"`: `!not an integer`, `"12abc"`: `!not an integer`, `"-"`: `!not an`, `"."`: `!not an`,
		`"1 2"`: `!not an`, `"1_000"`: `!not an`, `"0x1_0"`: `!not an`, `"0x-1"`: `!not an`, `"1e"`: `!not an`, `"--1"`: `!not an`,
		`"1,5"`: `!integer_eu`, `"0,500"`: `!thousands`, `"1234,567"`: `!thousands`, `"1,2345"`: `!thousands`, `"1.000,5"`: `!not an`,
		`"1e999999999"`: `!out of range`, `1e99999999999999999999`: `!out of range`,
		`null`: `!it is null`, `[1]`: `!it is an array`, `{}`: `!it is an object`,
	},
	"integer_eu": {`"12.345,9"`: `12345`, `"7,9"`: `7`, `7.125`: `7`, `"7.5"`: `!its dots`},
	"float": {
		`"3"`: `3.0`, `3`: `3.0`, `1.10`: `1.10`, `" -2.50 "`: `-2.5`, `"2,500.25"`: `2500.25`, `true`: `1.0`, `false`: `0.0`,
		`"1e30"`: `1e+30`, `"0x1.8p1"`: `3.0`, `"0x10"`: `16.0`,
		`"NaN"`: `!not a float`, `"Inf"`: `!not a float`, `""`: `!not a float`, `"2,5"`: `!float_eu`,
		`"1e999999999"`: `!out of range`, `"1e-400"`: `!out of range`,
	},
	"FLOAT_EU": {`"2.500,25"`: `2500.25`, `",5"`: `0.5`, `2.5`: `2.5`, `"2.5"`: `!its dots`},
	"string":   {`1.10`: `"1.10"`, `true`: `"true"`, `"a"`: `"a"`, `{}`: `!it is an object`},
	"boolean": {
		`" YES "`: `true`, `"t"`: `true`, `1`: `true`, `1.0`: `true`, `true`: `true`, `"N"`: `false`, `0`: `false`, `""`: `false`,
		`2`: `!not a boolean`, `"maybe"`: `!not a boolean`, `null`: `!it is null`,
	},
}

func TestConversions(t *testing.T) {
	arena := event.NewArena(event.DefaultLimits)
	for name, cases := range conversions {
		var to convert.Type
		if err := to.UnmarshalText([]byte(name)); err != nil {
			t.Fatal(err)
		}
		for in, want := range cases {
			v, err := arena.Parse(in)
			if err != nil {
				t.Fatal(in, err)
			}
			got, err := to.Convert(arena, v)
			if reason, fails := strings.CutPrefix(want, "!"); fails {
				if err == nil || !strings.Contains(err.Error(), reason) {
					t.Errorf("%s of %s gave %s, %v; want an error with %q", name, in, got.Text(), err, reason)
				}
			} else if err != nil || string(got.AppendJSON(nil)) != want {
				t.Errorf("%s of %s gave %s, %v; want %s", name, in, got.AppendJSON(nil), err, want)
			}
		}
	}
}

func TestPlainNumbersAllocateNothing(t *testing.T) {
	arena := event.NewArena(event.DefaultLimits)
	if n := testing.AllocsPerRun(1000, func() {
		arena.Recycle()
		_, _ = convert.Integer(arena, arena.NewString("200"))
		_, _ = convert.Float(arena, arena.NewString("0.25"))
	}); n > 0 {
		t.Errorf("%v allocations", n)
	}
}

// math/big is the oracle for comparison and for cutting off fractions.
func FuzzDecimal(f *testing.F) {
	for _, pair := range [][2]string{
		{"9007199254740993", "9007199254740992"}, {"-0", "0.0"}, {"1.10", "11e-1"}, {"-2", "-10"}, {"0.05", ".5"}, {"007", "1,000"},
	} {
		f.Add(pair[0], pair[1])
	}
	exact := func(text string) (convert.Decimal, *big.Rat) {
		d, ok := convert.ParseDecimal(text)
		if _, exponent, _ := strings.Cut(strings.ToLower(text), "e"); !ok || len(exponent) > 2 {
			return d, nil
		}
		r, _ := new(big.Rat).SetString(text)
		return d, r
	}
	f.Fuzz(func(t *testing.T, a, b string) {
		arena := event.NewArena(event.DefaultLimits)
		for _, to := range []convert.Func{convert.Integer, convert.IntegerEU, convert.Float, convert.FloatEU} {
			if v, err := to(arena, arena.NewString(b)); err == nil && (v.Kind() != event.Number || !json.Valid([]byte(v.Text()))) {
				t.Errorf("%q gave %s", b, v.AppendJSON(nil))
			}
		}
		x, exactX := exact(a)
		y, exactY := exact(b)
		if exactX == nil || exactY == nil {
			return
		}
		if got, want := x.Compare(y), exactX.Cmp(exactY); got != want {
			t.Errorf("%s against %s is %d, want %d", a, b, got, want)
		}
		got, err := convert.Integer(arena, arena.NewString(a))
		if want := new(big.Int).Quo(exactX.Num(), exactX.Denom()).String(); got.Text() != want {
			t.Errorf("the integer of %s is %s, %v; want %s", a, got.Text(), err, want)
		}
	})
}

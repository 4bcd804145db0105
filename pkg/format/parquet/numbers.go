package parquet

import (
	"encoding/binary"
	"math"
	"math/big"
	"strconv"
	"strings"

	"github.com/numastash/numastash/pkg/event"
	"github.com/numastash/numastash/pkg/lang/convert"
)

// No column holds more digits, and exact arithmetic on them would be slow.
const maxNumberBytes = 400

// number is a JSON number, or a text that holds one.
type number struct {
	text    string
	exact   convert.Decimal
	nearest float64
}

func numberOf(v *event.Value, bits int) (n number, err error) {
	var isNumber bool
	n.text = strings.TrimSpace(v.Text())
	n.exact, isNumber = convert.ParseDecimal(n.text)
	if !isNumber {
		n.text, _ = convert.Ungroup(n.text)
		n.exact, isNumber = convert.ParseDecimal(n.text)
	}
	if !isNumber {
		return n, misfit(v, "is not a number")
	}
	n.nearest, err = strconv.ParseFloat(n.text, bits)
	if err != nil || len(n.text) > maxNumberBytes || n.nearest == 0 && n.exact.Compare(convert.Decimal{}) != 0 {
		return n, misfit(v, "is out of range")
	}
	return n, nil
}

// floatOf takes a number whose written digits all come back from the float: 0.1, but not 9007199254740993.
func floatOf(v *event.Value, bits int, rounds bool) (float64, error) {
	n, err := numberOf(v, bits)
	if err != nil {
		return 0, err
	}
	comesBack := func(decimals int) bool {
		back, _ := convert.ParseDecimal(strconv.FormatFloat(n.nearest, 'e', decimals, bits))
		return back.Compare(n.exact) == 0
	}
	if rounds || comesBack(-1) {
		return n.nearest, nil
	}
	mantissa, _, _ := strings.Cut(strings.ToLower(n.text), "e")
	if !comesBack(len(strings.Trim(strings.ReplaceAll(mantissa, ".", ""), "+-0")) - 1) {
		return 0, misfit(v, "would lose digits, which needs PARQUET_ROUND")
	}
	return n.nearest, nil
}

func appendFloat(dst []byte, v *event.Value, rounds bool) ([]byte, error) {
	f, err := floatOf(v, 32, rounds)
	return binary.LittleEndian.AppendUint32(dst, math.Float32bits(float32(f))), err
}

func appendDouble(dst []byte, v *event.Value, rounds bool) ([]byte, error) {
	f, err := floatOf(v, 64, rounds)
	return binary.LittleEndian.AppendUint64(dst, math.Float64bits(f)), err
}

// exact is an integer, or a decimal, which is stored as an integer with its point moved.
type exact struct {
	bytes, scale int
	limit        *big.Int // of a decimal
}

func powerOfTen(n int) *big.Int {
	return new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(n)), nil)
}

func (x exact) append(dst []byte, v *event.Value, rounds bool) ([]byte, error) {
	if x.limit == nil {
		if plain, err := strconv.ParseInt(v.Text(), 10, 8*x.bytes); err == nil {
			return x.appendSmall(dst, plain), nil
		}
	}
	n, err := numberOf(v, 64)
	if err != nil {
		return dst, err
	}
	scaled, ok := new(big.Rat).SetString(n.text)
	if !ok {
		return dst, misfit(v, "is out of range")
	}
	scaled.Mul(scaled, new(big.Rat).SetInt(powerOfTen(x.scale)))
	if !scaled.IsInt() {
		if !rounds {
			return dst, misfit(v, "would be rounded, which needs PARQUET_ROUND")
		}
		scaled.SetString(scaled.FloatString(0)) // halves go away from zero
	}
	switch whole := scaled.Num(); {
	case x.limit != nil && whole.CmpAbs(x.limit) >= 0, x.bytes <= 8 && !whole.IsInt64(), x.bytes == 4 && int64(int32(whole.Int64())) != whole.Int64():
		return dst, misfit(v, "is out of range")
	case x.bytes <= 8:
		return x.appendSmall(dst, whole.Int64()), nil
	default: // big-endian two's complement
		whole.Mod(whole, new(big.Int).Lsh(big.NewInt(1), uint(8*x.bytes)))
		return append(dst, whole.FillBytes(make([]byte, x.bytes))...), nil
	}
}

func (x exact) appendSmall(dst []byte, n int64) []byte {
	return binary.LittleEndian.AppendUint64(dst, uint64(n))[:len(dst)+x.bytes]
}

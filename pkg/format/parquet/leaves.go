package parquet

import (
	"encoding/base64"
	"encoding/binary"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
	"time"

	"github.com/google/uuid"
	parquetgo "github.com/parquet-go/parquet-go"
	"github.com/parquet-go/parquet-go/deprecated"
	"github.com/parquet-go/parquet-go/format"
	"github.com/x448/float16"

	"github.com/numastash/numastash/pkg/event"
)

// appendLeaf appends a column's value as JSON.
type appendLeaf func(dst []byte, v parquetgo.Value) []byte

const secondsPerDay = 24 * 60 * 60

func logicalTypeOf(t parquetgo.Type) format.LogicalTypeValue {
	if logical := t.LogicalType(); logical != nil {
		return logical.Value
	}
	return nil
}

func leafOf(t parquetgo.Type, element *format.SchemaElement, limits event.Limits) appendLeaf {
	if _, isHalf := element.LogicalType.Value.(*format.Float16Type); isHalf {
		return halfLeaf
	}
	switch logical := logicalTypeOf(t).(type) {
	case *format.StringType, *format.EnumType:
		return textLeaf
	case *format.JsonType:
		return jsonLeaf(event.NewArena(limits))
	case *format.UUIDType:
		return func(dst []byte, v parquetgo.Value) []byte {
			return event.AppendQuoted(dst, uuid.UUID(v.ByteArray()).String())
		}
	case *format.DecimalType:
		return decimalLeaf(int(logical.Scale))
	case *format.DateType:
		return func(dst []byte, v parquetgo.Value) []byte {
			return appendTime(dst, time.Unix(int64(v.Int32())*secondsPerDay, 0), time.DateOnly)
		}
	case *format.TimeType:
		return timeLeaf(logical.Unit, "15:04:05.999999999")
	case *format.TimestampType:
		if !logical.IsAdjustedToUTC {
			return timeLeaf(logical.Unit, "2006-01-02T15:04:05.999999999")
		}
		return timeLeaf(logical.Unit, time.RFC3339Nano)
	case *format.IntType:
		if !logical.IsSigned {
			return unsignedLeaf
		}
	}
	if converted := t.ConvertedType(); converted != nil && *converted == deprecated.Interval {
		return intervalLeaf
	}
	return physicalLeaf
}

func physicalLeaf(dst []byte, v parquetgo.Value) []byte {
	switch v.Kind() {
	case parquetgo.Boolean:
		return strconv.AppendBool(dst, v.Boolean())
	case parquetgo.Int32, parquetgo.Int64:
		return strconv.AppendInt(dst, integerOf(v), 10)
	case parquetgo.Float:
		return appendFloating(dst, float64(v.Float()), 32)
	case parquetgo.Double:
		return appendFloating(dst, v.Double(), 64)
	case parquetgo.Int96: // a time of Spark and Hive: nanoseconds, and a Julian day
		const dayOf1970 = 2440588
		words := v.Int96()
		return appendTime(dst, time.Unix((int64(words[2])-dayOf1970)*secondsPerDay, int64(words[1])<<32|int64(words[0])), time.RFC3339Nano)
	default:
		return append(base64.StdEncoding.AppendEncode(append(dst, '"'), v.ByteArray()), '"')
	}
}

func integerOf(v parquetgo.Value) int64 {
	if v.Kind() == parquetgo.Int32 {
		return int64(v.Int32())
	}
	return v.Int64()
}

func unsignedLeaf(dst []byte, v parquetgo.Value) []byte {
	if v.Kind() == parquetgo.Int32 {
		return strconv.AppendUint(dst, uint64(v.Uint32()), 10)
	}
	return strconv.AppendUint(dst, v.Uint64(), 10)
}

// appendFloating writes as text what JSON has no number for.
func appendFloating(dst []byte, f float64, bits int) []byte {
	switch size := math.Abs(f); {
	case math.IsNaN(f) || math.IsInf(f, 0):
		return event.AppendQuoted(dst, strconv.FormatFloat(f, 'g', -1, bits))
	case size >= 1e21 || size > 0 && size < 1e-6:
		return strconv.AppendFloat(dst, f, 'e', -1, bits)
	case f == math.Trunc(f):
		return append(strconv.AppendFloat(dst, f, 'f', -1, bits), ".0"...)
	default:
		return strconv.AppendFloat(dst, f, 'f', -1, bits)
	}
}

func halfLeaf(dst []byte, v parquetgo.Value) []byte {
	return appendFloating(dst, float64(float16.Frombits(binary.LittleEndian.Uint16(v.ByteArray())).Float32()), 32)
}

func textLeaf(dst []byte, v parquetgo.Value) []byte {
	return event.AppendQuoted(dst, event.View(v.ByteArray()))
}

func jsonLeaf(arena *event.Arena) appendLeaf {
	return func(dst []byte, v parquetgo.Value) []byte {
		arena.Recycle()
		if value, err := arena.ParseBytes(v.ByteArray()); err == nil {
			return value.AppendJSON(dst)
		}
		return textLeaf(dst, v)
	}
}

func decimalLeaf(scale int) appendLeaf {
	const maxPlainScale = 76
	var number, modulus big.Int
	return func(dst []byte, v parquetgo.Value) []byte {
		if v.Kind() == parquetgo.Int32 || v.Kind() == parquetgo.Int64 {
			number.SetInt64(integerOf(v))
		} else if bytes := v.ByteArray(); number.SetBytes(bytes).BitLen() == 8*len(bytes) && len(bytes) > 0 { // two's complement
			number.Sub(&number, modulus.Lsh(big.NewInt(1), uint(8*len(bytes))))
		}
		if number.Sign() < 0 {
			dst = append(dst, '-')
		}
		start := len(dst)
		dst = number.Abs(&number).Append(dst, 10)
		switch {
		case scale == 0:
			return dst
		case scale < 0 || scale > maxPlainScale:
			return strconv.AppendInt(append(dst, 'e'), int64(-scale), 10)
		}
		for len(dst)-start <= scale {
			dst = slices.Insert(dst, start, '0')
		}
		return slices.Insert(dst, len(dst)-scale, '.')
	}
}

func timeLeaf(unit format.TimeUnit, layout string) appendLeaf {
	perSecond := int64(time.Second / unit.Value.Duration())
	return func(dst []byte, v parquetgo.Value) []byte {
		count := integerOf(v)
		return appendTime(dst, time.Unix(count/perSecond, count%perSecond*(int64(time.Second)/perSecond)), layout)
	}
}

func appendTime(dst []byte, t time.Time, layout string) []byte {
	return append(t.UTC().AppendFormat(append(dst, '"'), layout), '"')
}

func intervalLeaf(dst []byte, v parquetgo.Value) []byte {
	parts, order := v.ByteArray(), binary.LittleEndian
	return fmt.Appendf(dst, `{"months":%d,"days":%d,"milliseconds":%d}`, order.Uint32(parts), order.Uint32(parts[4:]), order.Uint32(parts[8:]))
}

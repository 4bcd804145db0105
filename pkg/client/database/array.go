package database

import (
	"context"
	"database/sql"
	"encoding/hex"
	"fmt"
	"strconv"
	"strings"

	"github.com/numastash/numastash/pkg/event"
)

// arrayOf is added to the kind of the items of one of PostgreSQL's arrays.
const arrayOf Kind = 1 << 7

// postgresArrayKind takes the name of the items' type. Boxes stay text, since their arrays have another separator.
func postgresArrayKind(item string) Kind {
	switch item {
	case "BOX":
		return Text
	case "BOOL":
		return arrayOf | flag
	case "INT2", "INT4", "INT8":
		return arrayOf | whole
	}
	return arrayOf | postgres.kinds[item]
}

// postgresTypeName looks up a type that the driver knows only by its number, such as an array of an enum.
func (d *Database) postgresTypeName(ctx context.Context, pool *sql.DB, name string) (string, error) {
	oid, err := strconv.ParseUint(name, 10, 32)
	if d.dialect != &postgres || err != nil {
		return name, nil //nolint:nilerr // it is a name already
	}
	if known, ok := d.typeNames.Load(oid); ok {
		return known.(string), nil
	}
	const query = `SELECT CASE WHEN t.typcategory = 'A' THEN '_' || coalesce(base.typname, item.typname, '') ELSE 'text' END
FROM pg_type t LEFT JOIN pg_type item ON item.oid = t.typelem LEFT JOIN pg_type base ON base.oid = item.typbasetype WHERE t.oid = $1`
	if err := pool.QueryRowContext(ctx, query, oid).Scan(&name); err != nil {
		return "", d.describeError(err)
	}
	d.typeNames.Store(oid, name)
	return name, nil
}

// appendArray turns an array as PostgreSQL writes it, {1,NULL,"a b"}, into JSON.
func (d *Database) appendArray(dst []byte, item Kind, text string) []byte {
	text = text[max(0, strings.IndexByte(text, '{')):] // after the bounds of one that does not start at 1
	for text != "" {
		if i := strings.IndexByte("{},", text[0]); i >= 0 {
			dst, text = append(dst, "[],"[i]), text[1:]
			continue
		}
		isQuoted := text[0] == '"'
		var value string
		value, text = cutItem(text)
		switch {
		case value == "NULL" && !isQuoted:
			dst = append(dst, "null"...)
		case item == flag:
			dst = strconv.AppendBool(dst, value == "t")
		case item == whole:
			dst = d.appendText(dst, Number, value)
		case item == Binary && strings.HasPrefix(value, `\x`):
			data, _ := hex.DecodeString(value[2:]) // the server wrote it
			dst = d.appendBytes(dst, Binary, data)
		default:
			dst = d.appendText(dst, item, value)
		}
	}
	return dst
}

func cutItem(text string) (item, rest string) {
	if text[0] != '"' {
		end := strings.IndexAny(text, ",}")
		if end < 0 {
			return text, ""
		}
		return text[:end], text[end:]
	}
	var unquoted []byte
	for i := 1; i < len(text); i++ {
		if text[i] == '"' {
			return string(unquoted), text[i+1:]
		}
		if text[i] == '\\' && i+1 < len(text) {
			i++
		}
		unquoted = append(unquoted, text[i])
	}
	return string(unquoted), ""
}

var itemEscaper = strings.NewReplacer(`\`, `\\`, `"`, `\"`)

// arrayText is the reverse of [Database.appendArray]. An inner array is another dimension, unless the items are JSON.
func (d *Database) arrayText(e *event.Event, array *event.Value, item Kind) (string, error) {
	var texts []string
	for _, v := range array.Elements() {
		if v.Kind() == event.Array && item != JSON {
			inner, err := d.arrayText(e, v, item)
			if err != nil {
				return "", err
			}
			texts = append(texts, inner)
			continue
		}
		bound, err := d.bind(e, v, item)
		if err != nil {
			return "", err
		}
		switch bound := bound.(type) {
		case nil:
			texts = append(texts, "NULL")
		case []byte:
			texts = append(texts, fmt.Sprintf(`"\\x%x"`, bound))
		default:
			texts = append(texts, `"`+itemEscaper.Replace(fmt.Sprint(bound))+`"`)
		}
	}
	return "{" + strings.Join(texts, ",") + "}", nil
}

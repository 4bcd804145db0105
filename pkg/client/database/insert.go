package database

import (
	"fmt"
	"slices"
	"strings"
)

// What one statement holds at most. SQL Server takes 1,000 rows and about 2,100 parameters, and an old MySQL 4 MiB.
const mostRows, mostParameters, mostBytes = 1000, 2000, 1 << 20

// Insert returns the commands that store the records, in their order.
func Insert(records []*Record) (commands []Command) {
	for len(records) > 0 {
		t, columns := records[0].table, records[0].columns()
		count := t.fitting(records, len(columns))
		command := Command{text: t.insertText(columns, count), arguments: make([]any, 0, count*len(columns))}
		for _, r := range records[:count] {
			for _, column := range columns {
				command.arguments = append(command.arguments, r.cells[column].value)
			}
		}
		commands, records = append(commands, command), records[count:]
	}
	return commands
}

func (r *Record) columns() (set []int) {
	for i, c := range r.cells {
		if c.isSet {
			set = append(set, i)
		}
	}
	return set
}

// fitting counts the first records that can share a statement. One statement may not change a row twice.
func (t *Table) fitting(records []*Record, width int) int {
	if t.db.dialect == &oracle {
		return 1
	}
	size, keys := 0, map[string]bool{}
	for i, r := range records {
		isAlike := r.table == t && slices.EqualFunc(r.cells, records[0].cells, func(a, b cell) bool { return a.isSet == b.isSet })
		size += r.size
		if i > 0 && (!isAlike || i == mostRows || (i+1)*width > mostParameters || size > mostBytes) {
			return i
		}
		var key []byte
		for _, column := range t.Keys {
			key = fmt.Append(key, r.cells[column].value, "\x00")
		}
		if key != nil && keys[string(key)] {
			return i
		}
		keys[string(key)] = true
	}
	return len(records)
}

func (t *Table) insertText(columns []int, rows int) string {
	d := t.db
	// list writes each column in a format, in which %[1]s is its quoted name.
	list := func(columns []int, format, separator string) string {
		texts := make([]string, len(columns))
		for i, column := range columns {
			texts[i] = fmt.Sprintf(format, d.quote(t.Columns[column].Name))
		}
		return strings.Join(texts, separator)
	}
	names, values := list(columns, "%s", ", "), d.valuesText(len(columns), rows)
	others := slices.DeleteFunc(slices.Clone(columns), func(column int) bool { return slices.Contains(t.Keys, column) })
	insert := "INSERT INTO " + t.quoted + " (" + names + ") VALUES " + values
	switch {
	case len(t.Keys) == 0:
		return insert
	case d.dialect == &mysql:
		first := list(t.Keys[:1], "%s", "")
		sets := first + " = " + first
		if t.hasOtherKeys { // a subquery of two rows is an error, where another row would be overwritten
			own := t.quoted + "." + first
			sets = first + " = IF(" + list(t.Keys, "%[1]s <=> VALUES(%[1]s)", " AND ") + ", " + first + ", (SELECT " + own + " UNION ALL SELECT " + own + "))"
		}
		return insert + " ON DUPLICATE KEY UPDATE " + sets + list(others, ", %[1]s = VALUES(%[1]s)", "")
	case d.dialect == &postgres || d.dialect == &sqlite:
		insert += " ON CONFLICT (" + list(t.Keys, "%s", ", ") + ") DO "
		if len(others) == 0 {
			return insert + "NOTHING"
		}
		return insert + "UPDATE SET " + list(others, "%[1]s = excluded.%[1]s", ", ")
	}
	using, end := " WITH (HOLDLOCK) t USING (VALUES "+values+") s ("+names+")", ";"
	if d.dialect == &oracle {
		selected := make([]string, len(columns))
		for i := range columns {
			selected[i] = d.placeholder(i+1) + " " + list(columns[i:i+1], "%s", "")
		}
		using, end = " t USING (SELECT "+strings.Join(selected, ", ")+" FROM dual) s", ""
	}
	merge := "MERGE INTO " + t.quoted + using + " ON (" + list(t.Keys, "t.%[1]s = s.%[1]s", " AND ") + ")"
	if len(others) > 0 {
		merge += " WHEN MATCHED THEN UPDATE SET " + list(others, "t.%[1]s = s.%[1]s", ", ")
	}
	return merge + " WHEN NOT MATCHED THEN INSERT (" + names + ") VALUES (" + list(columns, "s.%s", ", ") + ")" + end
}

func (d *dialect) valuesText(width, rows int) string {
	placeholders, tuples := make([]string, width), make([]string, rows)
	for row := range tuples {
		for i := range placeholders {
			placeholders[i] = d.placeholder(row*width + i + 1)
		}
		tuples[row] = strings.Join(placeholders, ", ")
	}
	return "(" + strings.Join(tuples, "), (") + ")"
}

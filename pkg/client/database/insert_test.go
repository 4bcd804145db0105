package database

import "testing"

// No test has a server for these two, so their statements are at least pinned.
func TestMerges(t *testing.T) {
	for d, want := range map[*dialect]string{
		&sqlServer: `MERGE INTO x WITH (HOLDLOCK) t USING (VALUES (@p1, @p2)) s ([id], [a]]"]) ON (t.[id] = s.[id]) ` +
			`WHEN MATCHED THEN UPDATE SET t.[a]]"] = s.[a]]"] WHEN NOT MATCHED THEN INSERT ([id], [a]]"]) VALUES (s.[id], s.[a]]"]);`,
		&oracle: `MERGE INTO x t USING (SELECT :1 "id", :2 "a]""" FROM dual) s ON (t."id" = s."id") ` +
			`WHEN MATCHED THEN UPDATE SET t."a]""" = s."a]""" WHEN NOT MATCHED THEN INSERT ("id", "a]""") VALUES (s."id", s."a]""")`,
	} {
		table := Table{db: &Database{target: &target{dialect: d}}, quoted: "x", Columns: []Column{{Name: "id"}, {Name: `a]"`}}, Keys: []int{0}}
		if got := table.insertText([]int{0, 1}, 1); got != want {
			t.Errorf("%s gets %s", d.product, got)
		}
	}
}

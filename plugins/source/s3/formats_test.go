package s3_test

import (
	"archive/zip"
	"io"
	"strings"
	"testing"
)

func TestAnArchiveIsReadAndWhatIsNoTextStays(t *testing.T) {
	var archive strings.Builder
	w := zip.NewWriter(&archive)
	member, _ := w.Create("app.log")
	_, _ = io.WriteString(member, "a\nb")
	_ = w.Close()
	b := newBucket(t, "logs.zip", archive.String(), "rows.parquet", "PAR1\x15\x04\n\x00PAR1")
	b.expect(variables{"S3_DELETE": "true"}, "a", "b", "_sourcefailure")
	b.expectKeys("rows.parquet")
}

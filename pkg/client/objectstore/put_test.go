package objectstore

import (
	"testing"

	"github.com/minio/minio-go/v7"
)

func TestPartsAreEqualAndEnough(t *testing.T) {
	const mostParts = 10_000
	for _, size := range []int{0, 20 << 30, 1 << 40} {
		u := Upload{options: PutOptions{ExpectedBytes: size}}
		first := u.partBytes()
		u.parts = make([]minio.CompletePart, mostParts-1)
		if last := u.partBytes(); last != first || first*mostParts < size {
			t.Errorf("%d bytes go in parts of %d to %d", size, first, last)
		}
	}
}

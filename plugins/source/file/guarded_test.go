package file

import (
	"bytes"
	"errors"
	"hash/crc32"
	"math/rand/v2"
	"testing"
)

func TestTheChecksumCoversAllUpToTheFurthestRead(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	content := make([]byte, 3*copyBytes)
	_, _ = rand.NewChaCha8([32]byte{}).Read(content)
	file, size := bytes.NewReader(content), int64(len(content))
	ends, _ := digest(file, size)
	for range 100 {
		g := guarded{file: file, fileOffset: fileOffset{stamp: stamp{Size: size}, Digest: ends}, checkUpTo: random.Int64N(2 * size)}
		var furthest int64
		for range 5 {
			offset := random.Int64N(size)
			piece := make([]byte, random.Int64N(min(size-offset, 50_000)))
			if _, err := g.ReadAt(piece, offset); err != nil {
				t.Fatal(err)
			}
			furthest = max(furthest, offset+int64(len(piece)))
			want := min(furthest, g.checkUpTo)
			if sum, checked := g.checksum(); checked != want || sum != crc32.ChecksumIEEE(content[:want]) {
				t.Fatalf("after reads up to %d, with a limit of %d, the checksum is %x of %d bytes", furthest, g.checkUpTo, sum, checked)
			}
		}
	}
}

func TestAnotherContentStaysOutOfTheChecksum(t *testing.T) {
	ends, _ := digest(bytes.NewReader([]byte("old\n")), 4)
	g := guarded{file: bytes.NewReader([]byte("new\n")), fileOffset: fileOffset{stamp: stamp{Size: 4}, Digest: ends}, checkUpTo: checkedBytes}
	_, err := g.ReadAt(make([]byte, 4), 0)
	if _, checked := g.checksum(); checked != 0 || !errors.Is(err, errMoved) {
		t.Errorf("%d bytes are checked, and the error is %v", checked, err)
	}
}

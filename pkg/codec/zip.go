package codec

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
)

// openZip reads the one file in an archive. That is held in memory, since its directory comes last.
func openZip(input io.Reader, limit int) (io.Reader, error) {
	packed, err := (&Window{input: input, Limit: limit, firstChunk: firstChunkBytes}).All()
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		return nil, err
	}
	files := slices.DeleteFunc(archive.File, func(file *zip.File) bool {
		return file.FileInfo().IsDir() || strings.HasPrefix(file.Name, "__MACOSX/")
	})
	const isEncrypted = 1
	switch {
	case slices.ContainsFunc(files, func(file *zip.File) bool { return file.Name == "xl/workbook.xml" }):
		return nil, errors.New("this is a workbook, which needs CODEC=xlsx")
	case len(files) != 1:
		return nil, fmt.Errorf("the archive holds %d files, and only one with a single file is read", len(files))
	case files[0].Flags&isEncrypted != 0:
		return nil, errors.New("the archive has a password")
	default:
		return files[0].Open()
	}
}

package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	"github.com/parquet-go/parquet-go/format"
)

var errBadPage = errors.New("a page does not match its header")

// checkFooter walks through a file's index without keeping any of it, which shows a list that claims more than it has.
func checkFooter(content []byte) error {
	const magic = "PAR1"
	end := len(content) - 4 - len(magic)
	if end < len(magic) || !bytes.HasSuffix(content, []byte(magic)) {
		return errors.New("it does not end with " + magic)
	}
	start := int64(end) - int64(binary.LittleEndian.Uint32(content[end:]))
	return thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(bytes.NewReader(content[max(start, 0):end]))).Decode(&struct{}{})
}

// checkPages looks at a column's sizes before the library, which takes as much memory as they claim.
func checkPages(content []byte, column *format.ColumnMetaData, maxBytes int) error {
	start := column.DataPageOffset
	if column.DictionaryPageOffset != 0 {
		start = column.DictionaryPageOffset
	}
	if start < 0 || column.TotalCompressedSize < 0 || column.TotalCompressedSize > int64(len(content))-start {
		return errors.New("a column lies outside the file")
	}
	for pages := content[start:][:column.TotalCompressedSize]; len(pages) > 0; {
		var header format.PageHeader
		input := bytes.NewReader(pages)
		if err := thrift.NewDecoder(new(thrift.CompactProtocol).NewReader(input)).Decode(&header); err != nil {
			return err
		}
		if header.CompressedPageSize < 0 || int(header.CompressedPageSize) > input.Len() {
			return errBadPage
		}
		pages = pages[len(pages)-input.Len():]
		values := max(header.DataPageHeader.V.NumValues, header.DataPageHeaderV2.V.NumValues, header.DictionaryPageHeader.V.NumValues)
		if int(header.UncompressedPageSize) > maxBytes || int(values) > maxBytes/8 {
			return fmt.Errorf("a page unpacks to more than %d bytes", maxBytes)
		}
		// Snappy starts with a size of its own.
		size, _ := binary.Uvarint(pages[:header.CompressedPageSize])
		if column.Codec == format.Snappy && header.Type != format.DataPageV2 && size != uint64(header.UncompressedPageSize) {
			return errBadPage
		}
		pages = pages[header.CompressedPageSize:]
	}
	return nil
}

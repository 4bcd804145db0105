// Package xlsx streams the rows of a workbook's sheets. The usual library passes over damage in silence, and its
// memory has no bound; here whatever cannot be read is an error.
package xlsx

import (
	"archive/zip"
	"bytes"
	"errors"
	"fmt"
	"path"
	"strconv"
	"strings"

	"github.com/klauspost/compress/flate"
)

// Workbook is an xlsx file that is held in memory, still packed.
type Workbook struct {
	Sheets []Sheet

	files          map[string]*zip.File // by their names in lower case
	maxRecordBytes int
	from1904       bool
	categories     []string // by style
	// The shared strings lie one after another, which takes little room for each.
	shared     strings.Builder
	sharedEnds []int
}

// Sheet is one sheet of cells.
type Sheet struct {
	Name   string
	Hidden bool
	part   string
}

// A workbook may unpack to so many times the limit of a record.
const maxUnpackedRecords = 4

// No program makes more sheets, relationships, formats or styles.
const maxDefinitions = 1 << 20

var errTooManyDefinitions = fmt.Errorf("it has more than the limit of %d entries", maxDefinitions)

// Open reads all but the sheets' cells.
func Open(packed []byte, maxRecordBytes int) (*Workbook, error) {
	archive, err := zip.NewReader(bytes.NewReader(packed), int64(len(packed)))
	if err != nil {
		return nil, fmt.Errorf("not an xlsx workbook, or one that is cut short: %w", err)
	}
	archive.RegisterDecompressor(zip.Deflate, flate.NewReader) // twice as fast as the standard one
	b := &Workbook{files: map[string]*zip.File{}, maxRecordBytes: maxRecordBytes}
	left := uint64(maxRecordBytes) * maxUnpackedRecords
	for _, file := range archive.File {
		if file.UncompressedSize64 > left {
			return nil, b.tooLarge()
		}
		left -= file.UncompressedSize64
		b.files[strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(file.Name, `\`, "/"), "/"))] = file
	}
	root, err := b.relationsOf("")
	if err != nil {
		return nil, fmt.Errorf("not an xlsx workbook, but another zip file or a damaged one: %w", err)
	}
	if root.byKind["officeDocument"] == "" {
		return nil, errors.New("not an xlsx workbook, but another zip file")
	}
	return b, b.readBook(root.byKind["officeDocument"])
}

func (b *Workbook) tooLarge() error {
	return fmt.Errorf("the workbook unpacks to more than %d times the limit of %d bytes (NUMASTASH_MAX_RECORD_BYTES)", maxUnpackedRecords, b.maxRecordBytes)
}

// relations holds the names of the parts that one part refers to.
type relations struct {
	byID, byKind map[string]string
}

func (b *Workbook) relationsOf(name string) (relations, error) {
	found := relations{byID: map[string]string{}, byKind: map[string]string{}}
	folder, base := path.Split(name)
	return found, b.readPart(folder+"_rels/"+base+".rels", func(p *part) {
		for relation := range p.children {
			target, isAbsolute := strings.CutPrefix(relation.attribute("Target"), "/")
			if !isAbsolute {
				target = path.Join(folder, target)
			}
			found.byID[relation.attribute("Id")] = target
			found.byKind[path.Base(relation.attribute("Type"))] = target
			if len(found.byID)+len(found.byKind) > maxDefinitions {
				p.fail(errTooManyDefinitions)
			}
		}
	})
}

func (b *Workbook) readBook(name string) error {
	related, err := b.relationsOf(name)
	if err != nil {
		return err
	}
	err = b.readPart(name, func(p *part) {
		for section := range p.children {
			switch section.Name.Local {
			case "workbookPr":
				b.from1904, _ = strconv.ParseBool(section.attribute("date1904")) // it is mostly absent
			case "sheets":
				b.listSheets(p, related)
			}
		}
	})
	if err == nil && len(b.Sheets) == 0 {
		err = errors.New("not an xlsx workbook: it has no sheet")
	}
	if styles := related.byKind["styles"]; err == nil && styles != "" {
		err = b.readPart(styles, b.readStyles)
	}
	// Some programs name this part and leave it out. A cell that needs it says so.
	if shared := related.byKind["sharedStrings"]; err == nil && b.files[strings.ToLower(shared)] != nil {
		err = b.readPart(shared, b.readSharedStrings)
	}
	return err
}

func (b *Workbook) listSheets(p *part, related relations) {
	listed := map[string]bool{}
	for entry := range p.children {
		state := entry.attribute("state")
		sheet := Sheet{Name: entry.attribute("name"), Hidden: state != "" && state != "visible", part: related.byID[entry.attribute("id")]}
		if sheet.part == "" && sheet.Hidden { // a macro module
			continue
		}
		if listed[strings.ToLower(sheet.part)] {
			p.fail(errors.New("two sheets are one part"))
		}
		listed[strings.ToLower(sheet.part)] = true
		b.Sheets = append(b.Sheets, sheet)
	}
}

func (b *Workbook) readStyles(p *part) {
	categories := map[int]string{} // by number format
	for section := range p.children {
		for entry := range p.children {
			id, _ := strconv.Atoi(entry.attribute("numFmtId")) // without one it is General
			switch section.Name.Local {
			case "numFmts":
				categories[id] = categoryOf(id, entry.attribute("formatCode"))
			case "cellXfs":
				if categories[id] == "" {
					categories[id] = categoryOf(id, "")
				}
				b.categories = append(b.categories, categories[id])
			}
			if len(categories)+len(b.categories) > maxDefinitions {
				p.fail(errTooManyDefinitions)
			}
		}
	}
}

func (b *Workbook) readSharedStrings(p *part) {
	const bytesForEach = 8
	for entry := range p.children {
		if entry.Name.Local != "si" {
			continue
		}
		b.shared.WriteString(p.richText())
		b.sharedEnds = append(b.sharedEnds, b.shared.Len())
		if b.shared.Len()+bytesForEach*len(b.sharedEnds) > b.maxRecordBytes {
			p.fail(fmt.Errorf("its texts are over the limit of %d bytes (NUMASTASH_MAX_RECORD_BYTES)", b.maxRecordBytes))
		}
	}
}

func (b *Workbook) sharedString(stored string) (string, error) {
	i, err := strconv.Atoi(strings.TrimSpace(stored))
	if err != nil || i < 0 || i >= len(b.sharedEnds) {
		return "", fmt.Errorf("there is no shared string %.20q", stored)
	}
	start := 0
	if i > 0 {
		start = b.sharedEnds[i-1]
	}
	return b.shared.String()[start:b.sharedEnds[i]], nil
}

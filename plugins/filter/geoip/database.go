package geoip

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"
	"unsafe"

	"github.com/oschwald/maxminddb-golang/v2"

	"github.com/numastash/numastash/pkg/node"
	"github.com/numastash/numastash/plugins/internal/reload"
)

// database is held in memory and not mapped, since an update that writes over the file would crash its readers.
type database struct {
	reader *maxminddb.Reader
	kind   *kind
}

type databaseFile struct {
	reload.File
	latest atomic.Pointer[database]
}

// A City database has tens of megabytes, so all the steps that name one share it.
type fileKey struct {
	path     string
	interval time.Duration
}

const folderVariable = "NUMASTASH_GEOIP_DIR"

// openDatabase wraps [node.ErrNotHere] in every error, since a pod may have another file at that path.
func (s *settings) openDatabase(setup *node.Setup) (*databaseFile, error) {
	path := s.Database
	if path == "" {
		var err error
		if path, err = findDatabase(setup.Variables().Get(folderVariable), s.DefaultDatabaseType); err != nil {
			return nil, fmt.Errorf("the %s database is %w (%s)", s.DefaultDatabaseType, node.ErrNotHere, err.Error())
		}
	}
	return node.Shared(setup, fileKey{path, s.RefreshInterval}, func() (*databaseFile, error) {
		file := &databaseFile{}
		file.File = reload.File{Path: path, Interval: s.RefreshInterval, Log: setup.Log, Use: file.use}
		if err := file.Load(); err != nil {
			return nil, fmt.Errorf("the database is %w (%s)", node.ErrNotHere, err.Error())
		}
		return file, nil
	})
}

func findDatabase(folder, word string) (string, error) {
	if folder == "" {
		return "", errors.New("numastash ships none: name an .mmdb file here, or its folder in " + folderVariable)
	}
	entries, err := os.ReadDir(folder)
	if err != nil {
		return "", fmt.Errorf("%s: %w", folderVariable, err)
	}
	var names []string
	for _, entry := range entries {
		name := strings.ToLower(entry.Name())
		if name[0] != '.' && strings.HasSuffix(name, ".mmdb") && strings.Contains(name, word) {
			names = append(names, entry.Name())
		}
	}
	if len(names) != 1 {
		return "", fmt.Errorf("%s must hold one .mmdb file with %s in its name, and holds %q", folder, word, names)
	}
	return filepath.Join(folder, names[0]), nil
}

func (f *databaseFile) use(content string) error {
	reader, err := maxminddb.OpenBytes(unsafe.Slice(unsafe.StringData(content), len(content))) // which only reads them
	if err != nil {
		return fmt.Errorf("is not in MaxMind's format: %w", err)
	}
	name := reader.Metadata.DatabaseType
	i := slices.IndexFunc(kinds, func(k kind) bool { return strings.Contains(strings.ToLower(name), k.word) })
	if i < 0 {
		return fmt.Errorf("its type %q is none of City, Country, ASN, ISP, Domain, Enterprise and Anonymous-IP", name)
	}
	f.latest.Store(&database{reader, &kinds[i]})
	return nil
}

// kind is a type of database.
type kind struct {
	word  string // in the type's name
	usual string // its fields
	// isAnswer is false for a record that lacks what the type is for, as one in another maker's layout does.
	isAnswer func(*record) bool
}

var kinds = []kind{
	{
		"city", "ip city_name continent_code country_name country_code2 country_code3 postal_code dma_code region_name region_code timezone location latitude longitude",
		func(r *record) bool { return r.Location.Latitude != nil || r.Location.Longitude != nil },
	},
	{"country", "ip country_code2 country_name continent_name", hasPlace},
	{"domain", "domain", func(r *record) bool { return r.Domain != "" }},
	{"asn", "ip autonomous_system_number autonomous_system_organization", hasOwner},
	{"isp", "ip autonomous_system_number autonomous_system_organization isp organization", hasOwner},
	{"enterprise", "ip country_code2 country_name continent_name region_iso_code region_name city_name location", hasPlace},
	{"anonymous-ip", "hosting_provider tor_exit_node anonymous_vpn anonymous public_proxy residential_proxy", func(*record) bool { return true }},
}

func hasPlace(r *record) bool {
	return r.Country != place{} || r.Continent != place{} || r.RegisteredCountry != place{}
}

func hasOwner(r *record) bool {
	return r.Traits != traits{} || r.traits != traits{}
}

func (k *kind) usualFields(usesECS bool) []field {
	names := k.usual
	if usesECS {
		names = strings.Replace(names, "region_code", "region_iso_code", 1)
	}
	var fields []field
	for name := range strings.FieldsSeq(names) {
		fields = append(fields, fieldsByName()[name])
	}
	return fields
}

package bench

import (
	"errors"
	"flag"
	"os"
	"path/filepath"
	"runtime/pprof"
	"testing"

	"github.com/google/pprof/profile"

	"github.com/numastash/numastash/pkg/cli"
	"github.com/numastash/numastash/plugins"
)

var pgoFlag = flag.String("profile", "", "a file for the CPU profile of all that the benchmarks make numastash do")

// profilesFolder lies beside the test binary, and so is removed with it.
func profilesFolder() string {
	return filepath.Join(filepath.Dir(os.Args[0]), "profiles")
}

// runProfiledMain is numastash, but that it leaves a CPU profile.
func runProfiledMain() (status int, err error) {
	file, err := os.CreateTemp(profilesFolder(), "")
	if err == nil {
		err = pprof.StartCPUProfile(file)
	}
	if err != nil {
		return 1, err
	}
	status = cli.Main(plugins.Catalog())
	pprof.StopCPUProfile()
	return status, file.Close()
}

// runForProfile measures the test binary in place of the built one, and merges the profiles of its processes.
func runForProfile(m *testing.M) (status int, err error) {
	*binaryFlag = os.Args[0]
	if err := os.Mkdir(profilesFolder(), 0o750); err != nil {
		return 1, err
	}
	if status = m.Run(); status != 0 {
		return status, nil
	}
	return 0, mergeProfiles(profilesFolder(), *pgoFlag)
}

func mergeProfiles(folder, path string) error {
	files, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	var all []*profile.Profile
	for _, file := range files {
		data, _ := os.ReadFile(filepath.Join(folder, file.Name()))
		if one, err := profile.ParseData(data); err == nil && len(one.Sample) > 0 { // a worker is killed before it writes one
			all = append(all, one)
		}
	}
	merged, err := profile.Merge(all)
	if err != nil {
		return err
	}
	for _, mapping := range merged.Mapping {
		mapping.File = filepath.Base(mapping.File)
	}
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	return errors.Join(merged.Write(file), file.Close())
}

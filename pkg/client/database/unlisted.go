package database

import (
	"context"
	"errors"
	"iter"
	"slices"
	"strings"
)

// Attribute finds out whether an [ErrUnlisted] is the fault of one row. It is, and becomes an [ErrRefused], if
// the database takes another row and then answers this one as before. The others are only tried, and rolled back.
// The result is that of the repeat, or the failure itself if no other row is taken.
func (d *Database) Attribute(ctx context.Context, failure error, others iter.Seq[Command], repeat func() error) error {
	for other := range others {
		// A row that is stored already may get as far as its own key.
		err := d.transact(ctx, []Command{other}, false)
		if errors.Is(err, ErrUnlisted) || errors.Is(err, ErrRefused) && !errors.Is(err, ErrDuplicate) {
			continue
		}
		if err != nil && !errors.Is(err, ErrDuplicate) {
			return err
		}
		err = repeat()
		if errors.Is(err, ErrUnlisted) && err.Error() == failure.Error() {
			return classified{errors.New(err.Error()), ErrRefused}
		}
		return err
	}
	return failure
}

func hasClass(state, classes string) bool {
	return slices.Contains(strings.Fields(classes), state[:min(2, len(state))])
}

var (
	mysqlStateErrors = slices.Concat(
		[]uint16{1180, 1205, 1206, 1412, 1637, 1969, 3024, 3058, 3101, 3572},                   // locks and time limits
		[]uint16{3, 1021, 1026, 1030, 1037, 1038, 1041, 1114, 1197, 1203, 1226, 1461, 3170},    // space and memory
		[]uint16{1044, 1142, 1143, 1227, 1370, 1449, 1036, 1223, 1290, 1836, 1927, 3100, 4031}, // rights, and a server that takes no writes
	)
	sqlServerStateErrors = []int32{1222, 3960, 3961, 41301, 41302, 41305, 41325, 3906, 10928, 10929, 40544, 40197}
	oracleStateErrors    = slices.Concat(
		[]int{51, 54, 60, 1013, 1555, 2049, 4020, 4021, 4061, 4068, 8177, 30006}, // locks and time limits
		[]int{257, 1536, 4030, 4031, 4036, 30036},                                // space and memory
		[]int{28, 942, 1012, 1031, 1089, 1092, 1950, 3113, 3114, 3135, 16000},    // rights, and a server that takes no writes
	)
)

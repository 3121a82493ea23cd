package experiment

import (
	"context"
	"errors"

	"github.com/gcsim-project/gcsim/trace"
)

var errProgram = errors.New("the program goes on after the snapshot")

// isSnapshot reports that a trace rebuilds an imported heap, and then neither
// makes an object nor changes a reference.
func isSnapshot(ctx context.Context, t *trace.Trace) (bool, error) {
	if t.SnapshotEvents == 0 {
		return false, nil
	}
	var events int64
	err := t.Each(ctx, func(batch []trace.Event) error {
		for i := range batch {
			op := batch[i].Op
			if op.IsEvent() {
				events++
			}
			if events > t.SnapshotEvents && (op == trace.OpNew || op == trace.OpSet || op == trace.OpFinalize) {
				return errProgram
			}
		}
		return nil
	})
	if errors.Is(err, errProgram) {
		return false, nil
	}
	return err == nil, err
}

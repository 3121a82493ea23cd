package experiment

import "context"

// Work calls do once a core and this much of the memory budget are free. It is for a caller's own passes over a trace, beside the Runner's.
func (r *Runner) Work(ctx context.Context, memory int64, do func() error) error {
	r.start()
	return r.work(ctx, memory, do)
}

package experiment

import "context"

// A Watcher hears of each build and replay as it starts: what it is, in a few
// words, and its number of events, or 0 if that is not known. It is called from
// many goroutines. Advance hears the events so far, and end that the work is over.
type Watcher func(what string, total int64) (advance func(events int64), end func())

type watcherKey struct{}

// WithWatcher returns a context under which w hears of all long work.
func WithWatcher(ctx context.Context, w Watcher) context.Context {
	return context.WithValue(ctx, watcherKey{}, w)
}

// Watch tells the context's Watcher, if it has one, that some work starts.
func Watch(ctx context.Context, what string, total int64) (advance func(events int64), end func()) {
	if w, ok := ctx.Value(watcherKey{}).(Watcher); ok {
		return w(what, total)
	}
	return nil, func() {}
}

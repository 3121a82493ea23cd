// Package collectors defines what a collector is, and holds the hint
// machinery that all collectors share.
package collectors

import "errors"

// ErrHeapTooSmall marks options that only a larger heap could satisfy.
var ErrHeapTooSmall = errors.New("the heap is too small")

// A Collector is the policy of one run.
type Collector interface{}

// An Env is what a collector works with.
type Env struct{}

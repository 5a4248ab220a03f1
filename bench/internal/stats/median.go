// Package stats summarises the benchmarks' trials.
package stats

import (
	"cmp"
	"slices"
)

// Median returns the middle value, or the upper of the two. It leaves values as they are.
func Median[T cmp.Ordered](values []T) T {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

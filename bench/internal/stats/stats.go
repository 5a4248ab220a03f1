// Package stats takes the benchmarks' samples, and summarises them.
package stats

import (
	"cmp"
	"slices"
	"testing"
	"time"
)

// Median returns the middle value, or the upper of the two. It leaves values as they are.
func Median[T cmp.Ordered](values []T) T {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

// Milliseconds times some work.
func Milliseconds(work func()) float64 {
	began := time.Now()
	work()
	return time.Since(began).Seconds() * 1000
}

// ReportLatency reports the median and the worst of the milliseconds that sample returns.
func ReportLatency(b *testing.B, sample func() float64) {
	var times []float64
	for b.Loop() {
		times = append(times, sample())
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(Median(times), "median-ms")
	b.ReportMetric(slices.Max(times), "worst-ms")
}

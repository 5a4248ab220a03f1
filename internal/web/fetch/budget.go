package fetch

import (
	"context"
	"runtime/debug"
	"time"

	"golang.org/x/sync/semaphore"

	"glovebox/internal/base/pause"
)

const (
	// A body of up to smallBodyBytes is read without reserving memory, so most pages never wait.
	smallBodyBytes = 256 << 10
	// smallDecodedBytes is the same limit for what such a body decompresses to.
	smallDecodedBytes = 1 << 20
	// The garbage of a body of collectedBytes goes back to the system before the next is processed.
	// The collector would otherwise let the heap grow to twice its peak during the processing.
	collectedBytes = 8 << 20

	requestsPerBudget  = 64
	sessionBudgetBytes = 64 << 20
	// maxBufferedBytes leaves one body beside a full budget, so that one consumer's slow servers stop no other.
	maxBufferedBytes = sessionBudgetBytes + maxBodyBytes
	// handOverTime is the longest that a body which waits for its guest delays those of others.
	handOverTime = time.Second
)

// The memory that all large bodies of the process share. Whoever has some waits for the network
// or the processor, and for a guest no longer than handOverTime, so no guest can stall another.
var (
	buffered = semaphore.NewWeighted(maxBufferedBytes)
	// Decompressing, redacting and encoding a body take several times its size.
	processing = semaphore.NewWeighted(maxBodyBytes)
)

// A Budget bounds the requests that one consumer has under way, and the large bodies that it
// has not yet taken. Two consumers of which one may wait for the other, such as a crawl
// and its handler, each need their own. It is safe for concurrent use.
type Budget struct {
	requests *semaphore.Weighted
	bytes    *semaphore.Weighted
	size     int64
}

// NewBudget returns a budget for bodies of size bytes in all. A larger body takes the whole of it.
func NewBudget(size int) *Budget {
	return &Budget{
		requests: semaphore.NewWeighted(requestsPerBudget),
		bytes:    semaphore.NewWeighted(int64(size)),
		size:     int64(size),
	}
}

// A Reservation is what one response takes of its budget and of the process's memory.
// It is not safe for concurrent use.
type Reservation struct {
	// These are acquired in this order, so no two reservations can wait for each other.
	request, budget, buffered, processing share

	budgetSize int64
	size       int64 // of a large body, or the most that it may come to
}

// NewReservation returns an empty reservation, to be set in a [Request].
func (b *Budget) NewReservation() *Reservation {
	return &Reservation{
		request:    share{of: b.requests},
		budget:     share{of: b.bytes},
		buffered:   share{of: buffered},
		processing: share{of: processing},
		budgetSize: b.size,
	}
}

// beginRequest releases what an earlier request took, and waits until another may be under way.
func (r *Reservation) beginRequest(ctx context.Context) error {
	r.Release()
	return r.request.acquire(ctx, 1)
}

// reserve waits for memory for a body of up to size bytes, unless the request has some already.
func (r *Reservation) reserve(ctx context.Context, size int64) error {
	if r.IsLarge() {
		return nil
	}
	r.size = size
	if err := r.budget.acquire(ctx, min(size, r.budgetSize)); err != nil {
		return err
	}
	return r.buffered.acquire(ctx, size)
}

// IsLarge reports whether the body counts against the budget.
func (r *Reservation) IsLarge() bool { return r.size > 0 }

// reserveCached does for a body from the cache what reading does for any other.
func (r *Reservation) reserveCached(ctx context.Context, size int) error {
	if size <= smallDecodedBytes {
		return nil
	}
	if err := r.reserve(ctx, int64(size)); err != nil {
		return err
	}
	return r.BeginProcessing(ctx)
}

// shrink gives back what a body turned out not to need.
func (r *Reservation) shrink(size int) {
	r.size = min(r.size, int64(size))
	r.processing.shrinkTo(r.size)
	r.buffered.shrinkTo(r.size)
	r.budget.shrinkTo(r.size)
}

// BeginProcessing waits for the memory to parse or encode a large body. [Client.Do]
// returns with that reserved, so this is needed only after EndProcessing.
func (r *Reservation) BeginProcessing(ctx context.Context) error {
	return r.processing.acquire(ctx, r.size)
}

// EndProcessing gives back the process's memory, so that the body counts against
// its own budget alone. Call it before waiting for the consumer.
func (r *Reservation) EndProcessing() {
	r.releaseProcessing()
	r.buffered.shrinkTo(0)
}

func (r *Reservation) releaseProcessing() {
	if r.processing.size >= collectedBytes {
		debug.FreeOSMemory()
	}
	r.processing.shrinkTo(0)
}

// ReleaseAfter ends the processing, and releases the reservation once taken is done. A large
// body counts against the process's memory for up to handOverTime longer, so that bodies come
// no faster than busy consumers take them. The caller must not use the reservation again.
func (r *Reservation) ReleaseAfter(taken context.Context) {
	r.releaseProcessing()
	if !r.IsLarge() {
		context.AfterFunc(taken, r.Release)
		return
	}
	go func() {
		_ = pause.For(taken, handOverTime) // either end will do
		r.EndProcessing()
		context.AfterFunc(taken, r.Release)
	}()
}

// Release gives back everything, once the consumer has taken the response. The reservation can then be used again.
func (r *Reservation) Release() {
	r.EndProcessing()
	r.shrink(0)
	r.request.shrinkTo(0)
}

// A share is the part of a semaphore that has been acquired.
type share struct {
	of   *semaphore.Weighted
	size int64
}

func (s *share) acquire(ctx context.Context, size int64) error {
	if size == 0 {
		return nil // the semaphore would queue it behind the others
	}
	err := s.of.Acquire(ctx, size)
	if err == nil {
		s.size += size
	}
	return err
}

func (s *share) shrinkTo(size int64) {
	if s.size > size {
		s.of.Release(s.size - size)
		s.size = size
	}
}

package runtime

import (
	"github.com/dustin/go-humanize"
	"github.com/tetratelabs/wazero/experimental"

	"glovebox/runtime/fault"
)

// smallMemory is how much of a memory stays in small pages, so that a small guest holds only what it touches.
const smallMemory = 8 << 20

// linearMemory is a guest's memory: address space reserved once, outside the Go heap,
// so that growth copies nothing and the end of a run frees it at once. Only the
// goroutine of the run uses it.
type linearMemory struct {
	guest    *Guest
	reserved []byte
	size     uint64
}

// Allocate implements experimental.MemoryAllocator.
func (m *linearMemory) Allocate(_, maximum uint64) experimental.LinearMemory {
	var err error
	if m.reserved, err = reserve(max(1, min(maximum, m.guest.job.Limits.Memory))); err != nil {
		m.guest.Stop(hostOutOfMemory(err))
	}
	return m
}

// Reallocate ends the run rather than let memory.grow fail. A guest could
// swallow the failure and report a partial result as whole, and one that failed
// for the machine's sake would burn different fuel there.
func (m *linearMemory) Reallocate(size uint64) []byte {
	if limit := m.guest.job.Limits.Memory; size > limit {
		m.guest.Stop(outOfMemory(size, limit))
	}
	if err := commit(m.reserved[:size]); err != nil {
		m.guest.Stop(hostOutOfMemory(err))
	}
	if m.size <= smallMemory && size > smallMemory {
		preferLargePages(m.reserved[smallMemory:])
	}
	m.size = size
	return m.reserved[:size:size]
}

// Free does nothing. wazero calls it on proc_exit, with guest frames still on
// the stack, and not at all when instantiation fails; the run calls release.
func (m *linearMemory) Free() {}

func (m *linearMemory) release() {
	if m.reserved != nil {
		unreserve(m.reserved)
	}
}

func outOfMemory(wanted, limit uint64) error {
	return fault.New(fault.OutOfMemory, "the guest needs more memory than its limit of %s: it asked for %s bytes",
		humanize.IBytes(limit), humanize.Comma(int64(wanted))).
		Try("Hold less at once (emit streams rows out), or raise limits.memory (--memory).")
}

func hostOutOfMemory(err error) error {
	return fault.New(fault.OutOfMemory, "this machine has no memory left for the guest: %v", err).
		Try("Lower limits.memory (--memory), or run fewer guests at once.")
}

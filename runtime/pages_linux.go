package runtime

import "golang.org/x/sys/unix"

// preferLargePages spares a large guest most of its page faults and misses of the address cache.
func preferLargePages(memory []byte) { _ = unix.Madvise(memory, unix.MADV_HUGEPAGE) } // only advice

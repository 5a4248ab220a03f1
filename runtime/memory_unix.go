//go:build unix

package runtime

import "golang.org/x/sys/unix"

func reserve(size uint64) ([]byte, error) {
	return unix.Mmap(-1, 0, int(size), unix.PROT_READ|unix.PROT_WRITE, unix.MAP_PRIVATE|unix.MAP_ANON|unix.MAP_NORESERVE)
}

// commit has nothing to do: the system supplies each page when it is first touched.
func commit([]byte) error { return nil }

func unreserve(memory []byte) { _ = unix.Munmap(memory) } // fails only for what reserve did not return

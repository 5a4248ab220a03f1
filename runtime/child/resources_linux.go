package child

import "golang.org/x/sys/unix"

// capResources bounds a program that does not watch itself, such as the Go
// compiler. It fails only if the process has ended or has lower limits already.
func capResources(pid int) {
	for resource, limit := range map[int]uint64{unix.RLIMIT_DATA: 4 << 30, unix.RLIMIT_FSIZE: 512 << 20} {
		_ = unix.Prlimit(pid, resource, &unix.Rlimit{Cur: limit, Max: limit}, nil)
	}
}

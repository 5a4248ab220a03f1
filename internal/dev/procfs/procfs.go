// Package procfs reads Linux's /proc, for tests and benchmarks that watch other processes.
//
// A process can end at any moment, so nothing here fails: one that has gone reads as
// empty or zero, as do all on other systems. Everything is safe for concurrent use.
package procfs

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"
)

// Process is a process id.
type Process int

// All lists every process that this one can see.
func All() []Process {
	entries, _ := os.ReadDir("/proc")
	var all []Process
	for _, entry := range entries {
		if id, err := strconv.Atoi(entry.Name()); err == nil {
			all = append(all, Process(id))
		}
	}
	return all
}

// Self is the calling process.
func Self() Process { return Process(os.Getpid()) }

// Path returns the path of a file in the process's folder.
func (p Process) Path(name string) string { return fmt.Sprintf("/proc/%d/%s", p, name) }

// Read returns a file in the process's folder, such as "environ".
func (p Process) Read(name string) string {
	text, _ := os.ReadFile(p.Path(name))
	return string(text)
}

// Link returns the target of a link in the process's folder, such as "exe".
func (p Process) Link(name string) string {
	target, _ := os.Readlink(p.Path(name))
	return target
}

// CommandLine returns the arguments with a space after each. A zombie has none.
func (p Process) CommandLine() string { return strings.ReplaceAll(p.Read("cmdline"), "\x00", " ") }

// Status returns one field of the status file, such as "PPid".
func (p Process) Status(field string) string {
	_, rest, _ := strings.Cut(p.Read("status"), "\n"+field+":")
	value, _, _ := strings.Cut(rest, "\n")
	return strings.TrimSpace(value)
}

// Parent returns the process that started or adopted p.
func (p Process) Parent() Process { return Process(p.number("PPid")) }

// IsZombie reports whether the process has ended and is yet to be waited for.
func (p Process) IsZombie() bool { return strings.HasPrefix(p.Status("State"), "Z") }

// Resident returns the bytes that the process has in memory.
func (p Process) Resident() int { return p.number("VmRSS") << 10 }

// PeakResident returns the most that Resident has been. The figure that wait
// gives would count the parent's memory too.
func (p Process) PeakResident() int { return p.number("VmHWM") << 10 }

// CPUTime returns how long the process's threads have run, to a hundredth of a second.
func (p Process) CPUTime() time.Duration {
	stat := p.Read("stat")
	fields := strings.Fields(stat[strings.LastIndex(stat, ")")+1:]) // its name may hold anything
	if len(fields) < 13 {
		return 0
	}
	user, _ := strconv.Atoi(fields[11])
	system, _ := strconv.Atoi(fields[12])
	return time.Duration(user+system) * 10 * time.Millisecond
}

func (p Process) number(field string) int {
	digits, _, _ := strings.Cut(p.Status(field), " ")
	number, _ := strconv.Atoi(digits)
	return number
}

// Descendants lists the processes below p, parents first.
func (p Process) Descendants() []Process {
	children := map[Process][]Process{}
	for _, other := range All() {
		parent := other.Parent()
		children[parent] = append(children[parent], other)
	}
	found := children[p]
	for i := 0; i < len(found); i++ {
		found = append(found, children[found[i]]...)
	}
	return found
}

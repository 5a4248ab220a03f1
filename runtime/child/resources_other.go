//go:build !linux

package child

// capResources does nothing: only Linux lets one process limit another.
func capResources(int) {}

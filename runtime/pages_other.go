//go:build !linux

package runtime

func preferLargePages([]byte) {}

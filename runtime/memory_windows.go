package runtime

import (
	"unsafe"

	"golang.org/x/sys/windows"
)

func reserve(size uint64) ([]byte, error) {
	address, err := windows.VirtualAlloc(0, uintptr(size), windows.MEM_RESERVE, windows.PAGE_READWRITE)
	if err != nil {
		return nil, err
	}
	return unsafe.Slice((*byte)(unsafe.Add(nil, address)), size), nil
}

func commit(memory []byte) error {
	if len(memory) == 0 {
		return nil
	}
	_, err := windows.VirtualAlloc(addressOf(memory), uintptr(len(memory)), windows.MEM_COMMIT, windows.PAGE_READWRITE)
	return err
}

func unreserve(memory []byte) {
	_ = windows.VirtualFree(addressOf(memory), 0, windows.MEM_RELEASE) // fails only for what reserve did not return
}

func addressOf(memory []byte) uintptr { return uintptr(unsafe.Pointer(unsafe.SliceData(memory))) }

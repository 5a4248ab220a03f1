package sdk

import "unsafe"

// The imports that docs/abi.md describes.

//go:wasmimport glovebox start
func hostStart(name unsafe.Pointer, nameSize uint32, args unsafe.Pointer, argsSize uint32) uint32

//go:wasmimport glovebox call
func hostCall(name unsafe.Pointer, nameSize uint32, args unsafe.Pointer, argsSize uint32) uint32

//go:wasmimport glovebox wait
func hostWait() uint32

//go:wasmimport glovebox cancel
func hostCancel(id uint32)

//go:wasmimport glovebox read
func hostRead(into unsafe.Pointer)

func start(name string, args []byte) uint32 {
	return hostStart(unsafe.Pointer(unsafe.StringData(name)), uint32(len(name)), unsafe.Pointer(unsafe.SliceData(args)), uint32(len(args)))
}

func call(name string, args []byte) []byte {
	return read(hostCall(unsafe.Pointer(unsafe.StringData(name)), uint32(len(name)), unsafe.Pointer(unsafe.SliceData(args)), uint32(len(args))))
}

func wait() []byte { return read(hostWait()) }

func cancel(id uint32) { hostCancel(id) }

func read(size uint32) []byte {
	if size == 0 {
		return nil
	}
	message := make([]byte, size)
	hostRead(unsafe.Pointer(&message[0]))
	return message
}

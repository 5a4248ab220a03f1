package store

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"glovebox/runtime/fault"
)

const (
	maxStem      = 120 // bytes; file systems allow 255 for the whole name
	maxExtension = 20
	numberRoom   = 12 // what writeNew may add to a stem
)

// SafeName turns a name that a page or an agent chose into one that is a
// single, visible file on every system. A safe name is returned as it is.
func SafeName(name string) string {
	return shorten(name, maxStem+numberRoom)
}

func shorten(name string, stemBytes int) string {
	name = name[strings.LastIndexAny(name, `/\`)+1:]
	name = strings.Map(func(r rune) rune {
		if !unicode.IsPrint(r) || r == unicode.ReplacementChar || strings.ContainsRune(`<>:"|?*`, r) {
			return '_'
		}
		return r
	}, name)
	// A leading dot hides a file, a leading dash reads as a flag, and Windows drops what trails.
	name = strings.TrimRight(strings.TrimLeft(name, ". -"), ". ")
	if name == "" {
		return "file"
	}
	if isDeviceName(name) {
		name = "_" + name
	}
	stem, extension := splitExtension(name)
	if len(stem) > stemBytes {
		stem = strings.ReplaceAll(strings.ToValidUTF8(stem[:stemBytes], ""), ".", "_")
	}
	return strings.TrimRight(stem+extension, " ")
}

func splitExtension(name string) (stem, extension string) {
	if extension = path.Ext(name); len(extension) > maxExtension {
		extension = ""
	}
	return strings.TrimSuffix(name, extension), extension
}

// isDeviceName reports whether Windows would open a device for name.
func isDeviceName(name string) bool {
	stem, _, _ := strings.Cut(strings.ToUpper(name), ".")
	stem = strings.TrimRight(stem, " 0123456789")
	return slices.Contains([]string{"CON", "PRN", "AUX", "NUL", "COM", "LPT"}, stem)
}

// writeNew writes content to a file in dir that did not exist: name, or else
// name-2, name-3 and so on. It leaves nothing behind if it fails.
func writeNew(dir, name string, content io.Reader) (path string, size int64, err error) {
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return "", 0, cannotWrite(err)
	}
	stem, extension := splitExtension(shorten(name, maxStem))
	path = filepath.Join(dir, stem+extension)
	var file *os.File
	for number := 2; ; number++ {
		if file, err = os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600); !errors.Is(err, fs.ErrExist) {
			break
		}
		path = filepath.Join(dir, fmt.Sprintf("%s-%d%s", stem, number, extension))
	}
	if err != nil {
		return "", 0, cannotWrite(err)
	}
	size, err = io.Copy(file, content)
	if err = errors.Join(err, file.Close()); err != nil {
		_ = os.Remove(path)
		return "", 0, cannotWrite(err)
	}
	return path, size, nil
}

func cannotWrite(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return fault.New(fault.Invalid, "cannot write a file: %v", failed).Try("Check that the folder is writable and the disk is not full.")
	}
	return err
}

// WriteNew writes a file for its owner alone, and returns its path. A name that is taken gets a number.
func WriteNew(dir, name string, content io.Reader) (string, error) {
	path, _, err := writeNew(dir, name, content)
	return path, err
}

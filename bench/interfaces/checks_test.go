package interfaces

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"fmt"
	"image/png"
	"io/fs"
	"os"
	"regexp"
	"strings"

	"glovebox/internal/dev/must"
)

var lamp = regexp.MustCompile(`Lamp[ -]\d+`)

func everyLamp(t *trial, output string) error {
	names := map[string]bool{}
	for _, name := range lamp.FindAllString(output, -1) {
		names[name] = true
	}
	if len(names) != t.n {
		return fmt.Errorf("got %d lamps, want %d", len(names), t.n)
	}
	return nil
}

func holds(text string) func(*trial, string) error {
	return func(t *trial, output string) error {
		if want := t.expand(text); !strings.Contains(output, want) {
			return fmt.Errorf("want %q", want)
		}
		return nil
	}
}

// counts wants a text once for each of the $n items.
func counts(text string) func(*trial, string) error {
	return func(t *trial, output string) error {
		if got := strings.Count(output, text); got != t.n {
			return fmt.Errorf("got %q %d times, want %d", text, got, t.n)
		}
		return nil
	}
}

var storedFile = regexp.MustCompile(`"artifact": ?"([^"]+)"|([^/\s]+\.png)\n`)

// file is the artifact that an output names, or else the picture that it is.
func (t *trial) file(output string) []byte {
	name := storedFile.FindStringSubmatch(output)
	if name == nil {
		return must.Get(base64.StdEncoding.DecodeString(output[strings.LastIndex(output, "\n")+1:]))
	}
	path := strings.TrimSpace(t.home.Run("artifacts", "export", name[1]+name[2], "--to", t.home.Dir))
	defer os.Remove(path)
	return must.Get(os.ReadFile(path))
}

// leastProductHeight is in pixels.
const leastProductHeight = 80

func pictureOfAll(t *trial, output string) error {
	size, err := png.DecodeConfig(bytes.NewReader(t.file(output)))
	if err == nil && size.Height < leastProductHeight*t.n {
		return fmt.Errorf("got a height of %d, want %d or more", size.Height, leastProductHeight*t.n)
	}
	return err
}

// pdfOfAll counts the products' links, which are not compressed as their text is.
func pdfOfAll(t *trial, output string) error {
	return holds("/item/$last)")(t, string(t.file(output)))
}

func fileOfAll(t *trial, output string) error { return everyLamp(t, string(t.file(output))) }

func workbookOfAll(t *trial, output string) error {
	workbook, err := zip.NewReader(strings.NewReader(output), int64(len(output)))
	if err != nil {
		return err
	}
	cells, err := fs.ReadFile(workbook, "xl/worksheets/sheet1.xml")
	if err != nil {
		return err
	}
	return everyLamp(t, string(cells))
}

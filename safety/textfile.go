package safety

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadText returns an operator's text file as UTF-8, honouring a byte-order
// mark. A file of more than limit bytes is an error.
func ReadText(path string, limit int) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	var text strings.Builder
	if info, err := file.Stat(); err == nil {
		text.Grow(int(min(info.Size(), int64(limit))))
	}
	_, err = io.Copy(&text, io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), int64(limit)+1))
	if text.Len() > limit {
		return "", fmt.Errorf("%s is larger than %d KiB", path, limit>>10)
	}
	return text.String(), err
}

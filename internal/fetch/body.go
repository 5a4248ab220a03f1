package fetch

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/andybalholm/brotli"

	"glovebox/runtime/fault"
)

const (
	maxBodyBytes     = 20 << 20  // after decompression
	maxArrivingBytes = 256 << 20 // all of a session's unfinished bodies together
	maxCodings       = 3
	acceptedCodings  = "gzip, br"
)

func (c *Client) readBody(request Request, response *http.Response) ([]byte, error) {
	if request.Method == http.MethodHead {
		return nil, nil
	}
	if response.ContentLength > maxBodyBytes {
		return nil, errBodyTooLarge(request.URL)
	}
	decoded, err := decompressed(response)
	if errors.Is(err, io.EOF) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var body bytes.Buffer
	body.Grow(int(min(max(response.ContentLength, 0), 1<<20)) + bytes.MinRead)
	counted := &countedBody{from: decoded, client: c, url: request.URL}
	defer func() { c.arriving.Add(-counted.size) }()
	_, err = body.ReadFrom(counted)
	return body.Bytes(), err
}

// decompressed undoes a response's codings, the last first.
func decompressed(response *http.Response) (body io.Reader, err error) {
	codings := strings.Split(strings.Join(response.Header.Values("Content-Encoding"), ","), ",")
	if len(codings) > maxCodings {
		return nil, fmt.Errorf("the body is compressed %d times over", len(codings))
	}
	body = response.Body
	for _, coding := range slices.Backward(codings) {
		if body, err = decompressor(strings.TrimSpace(coding), body); err != nil {
			return nil, err
		}
	}
	if !strings.HasSuffix(response.Request.URL.Path, ".xml.gz") {
		return body, nil
	}
	// Sitemaps are published as gzip files, which some servers call a coding and some do not.
	file := bufio.NewReader(body)
	magic, _ := file.Peek(2) // a failure shows again in reading
	isGzip := string(magic) == "\x1f\x8b"
	if isGzip || strings.Contains(response.Header.Get("Content-Type"), "gzip") {
		response.Header.Set("Content-Type", "application/xml")
	}
	if isGzip {
		return gzip.NewReader(file)
	}
	return file, nil
}

func decompressor(coding string, body io.Reader) (io.Reader, error) {
	switch strings.ToLower(coding) {
	case "gzip", "x-gzip":
		return gzip.NewReader(body)
	case "deflate":
		return zlib.NewReader(body)
	case "br":
		return brotli.NewReader(body), nil
	case "zstd", "compress", "dcb", "dcz": // redaction could not see into these
		return nil, fmt.Errorf("the body is compressed with %s, which was not asked for", coding)
	}
	return body, nil // as the standard has it; servers do put "UTF-8" and "none" here
}

// countedBody fails as soon as a body, or all that are arriving, pass their limit.
type countedBody struct {
	from   io.Reader
	client *Client
	url    string
	size   int64
}

func (b *countedBody) Read(into []byte) (int, error) {
	n, err := b.from.Read(into)
	b.size += int64(n)
	switch together := b.client.arriving.Add(int64(n)); {
	case b.size > maxBodyBytes:
		return n, errBodyTooLarge(b.url)
	case together > maxArrivingBytes:
		return n, fault.New(fault.TooLarge, "the responses that are arriving with %s take over %d MiB together", b.url, maxArrivingBytes>>20).Try("Fetch fewer at a time.")
	}
	return n, err
}

func errBodyTooLarge(url string) error {
	return fault.New(fault.TooLarge, "the body of %s is over %d MiB", url, maxBodyBytes>>20).Try("Ask for a part with a Range header, or download it in the browser.")
}

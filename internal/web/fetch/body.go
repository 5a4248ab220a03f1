package fetch

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"golang.org/x/sync/semaphore"

	"glovebox/runtime/fault"
)

const (
	maxBodyBytes = 20 << 20 // after decompression
	// noticeableWait is the shortest wait for memory over which a server might give up on us.
	noticeableWait = time.Second
)

var errServerGaveUp = errors.New("the server gave up while its response waited for memory")

// decompressing bounds the small bodies that are decompressed at once: Brotli takes up to 16 MiB whatever the size.
var decompressing = semaphore.NewWeighted(4)

// A bodyReader reads one response's body into memory that it has waited for.
// While it waits it reads nothing, which holds the server back.
type bodyReader struct {
	response    *http.Response
	url         string
	reservation *Reservation
	timeout     *pausableTimeout
}

// read returns the whole body, decompressed.
func (r bodyReader) read(ctx context.Context) ([]byte, error) {
	if r.response.Request.Method == http.MethodHead {
		return nil, nil
	}
	body, err := r.receive(ctx)
	if err != nil {
		return nil, err
	}
	r.timeout.pause() // the server has done its part
	if isCompressed(r.response) {
		body, err = r.decompress(ctx, body)
	} else {
		r.reservation.shrink(len(body))
		err = r.reservation.BeginProcessing(ctx)
	}
	if err == nil && int64(len(body)) > r.limit() {
		return nil, r.errTooLarge()
	}
	if isSitemap(r.response) {
		labelSitemap(r.response.Header, body)
	}
	r.reservation.shrink(len(body))
	return body, err
}

// receive returns the body as it is sent.
func (r bodyReader) receive(ctx context.Context) (body []byte, err error) {
	length := r.response.ContentLength
	if length > r.limit() {
		return nil, r.errTooLarge()
	}
	if length <= smallBodyBytes {
		body, err = readLimited(smallBodyBytes, r.response.Body, length)
		if err != nil || len(body) <= smallBodyBytes {
			return body, err
		}
	}
	needed := min(length, maxBodyBytes)
	if length < 0 || isCompressed(r.response) {
		needed = maxBodyBytes
	}
	resume := r.timeout.pause()
	if err := r.reservation.reserve(ctx, needed); err != nil {
		return nil, err
	}
	waited := resume()
	body, err = readLimited(r.limit(), io.MultiReader(bytes.NewReader(body), r.response.Body), length)
	if int64(len(body)) > r.limit() {
		return nil, r.errTooLarge()
	}
	if err != nil && waited > noticeableWait {
		return nil, fmt.Errorf("%w: %w", errServerGaveUp, err)
	}
	return body, err
}

// decompress first tries a small body as one that stays small, which needs no memory reserved.
func (r bodyReader) decompress(ctx context.Context, compressed []byte) ([]byte, error) {
	if !r.reservation.IsLarge() {
		if err := decompressing.Acquire(ctx, 1); err != nil {
			return nil, err
		}
		body, err := r.decompressLimited(smallDecodedBytes, compressed)
		decompressing.Release(1)
		if err != nil || len(body) <= smallDecodedBytes {
			return body, err
		}
		if err := r.reservation.reserve(ctx, maxBodyBytes); err != nil {
			return nil, err
		}
	}
	if err := r.reservation.BeginProcessing(ctx); err != nil {
		return nil, err
	}
	return r.decompressLimited(r.limit(), compressed)
}

func (r bodyReader) decompressLimited(limit int64, compressed []byte) ([]byte, error) {
	body, err := decodingReader(r.response, bytes.NewReader(compressed))
	if errors.Is(err, io.EOF) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return readLimited(limit, body, -1)
}

// readLimited reads to the end, or to one byte past limit so that the caller can tell. The length is -1 if it is unknown.
func readLimited(limit int64, from io.Reader, length int64) ([]byte, error) {
	from = io.LimitReader(from, limit+1)
	if length < 0 {
		return io.ReadAll(from)
	}
	body := bytes.NewBuffer(make([]byte, 0, length+bytes.MinRead))
	_, err := body.ReadFrom(from)
	return body.Bytes(), err
}

// limit is the most that the body may hold. A sitemap over maxBodyBytes reserves that
// much, which is all the memory for processing, so it is processed alone.
func (r bodyReader) limit() int64 {
	if isSitemap(r.response) {
		return maxSitemapBytes
	}
	return maxBodyBytes
}

func (r bodyReader) errTooLarge() error {
	return fault.New(fault.TooLarge, "the body of %s is over %d MiB", r.url, r.limit()>>20).Try("Ask for a part with a Range header, or download it in the browser.")
}

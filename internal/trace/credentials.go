package trace

import (
	"strings"
	"sync"

	"glovebox/internal/base/clip"
	"glovebox/internal/trace/likeness"
	"glovebox/safety/redact"
)

const maxShownValue = 200 // bytes

// mask hides credentials before the source is returned. The page may show only a part of the value, and a key may be a URL.
func (s *Source) mask() {
	s.URL = redact.MaskCredentials(s.URL)
	s.Value = clip.Marked(redact.MaskCredentials(s.Value), maxShownValue)
	if s.Found != nil {
		s.Path = redact.MaskCredentials(s.Path)
	}
	for i, part := range s.JoinedWith {
		s.JoinedWith[i] = redact.MaskCredentials(part)
	}
}

// readableIn returns a test of whether a piece of a body is left when that is masked. An agent can put a guess on the
// page, so nothing else may be compared with the page: an answer, its order or its time would say that the guess is right.
func readableIn(body string) func(piece string) bool {
	shown := sync.OnceValues(func() (string, bool) {
		text := likeness.Masked(body)
		return text, text == body
	})
	return func(piece string) bool {
		text, whole := shown()
		return whole || strings.Contains(text, piece)
	}
}

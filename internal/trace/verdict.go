package trace

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"glovebox/internal/browser/repeat"
	"glovebox/internal/trace/likeness"
)

// A verdict is what an experiment has shown.
type verdict struct {
	sources     []*Source
	unconfirmed string           // why none of them is confirmed
	inert       map[valueAt]bool // of each value that resembles the element, whether it did nothing wherever its response has it
}

type valueAt struct {
	exchange *Exchange
	text     string
}

// ratings give each proof its confidence and its words.
var ratings = map[proof]struct {
	confidence float64
	evidence   string
}{
	follows:  {0.99, "in a copy of the page it was given another value, and the element showed that"},
	varies:   {0.95, "in a copy of the page it was given other values, and the element changed with each"},
	encodes:  {0.9, "in a copy of the page it was given another value, and the element alone changed"},
	chooses:  {0.6, "in a copy of the page it alone picks these words from the page's code, but no load can show whether they stand for it"},
	switches: {0.45, "in a copy of the page the element changed with it, but it may only choose what is shown"},
}

// confirm runs the experiment.
func (s *Subject) confirm(ctx context.Context, capture Capture) verdict {
	if capture.Repeat == nil {
		return verdict{unconfirmed: "the page cannot be repeated"}
	}
	x := &experiment{Subject: s, global: capture.Global, deadline: time.Now().Add(experimentTimeout), cleared: map[*leaf]bool{}, examined: map[*leaf]bool{}}
	listed := make(chan []*leaf, 1)
	go func() { listed <- s.leavesOf(capture) }()
	var err error
	if x.loader, x.control, err = capture.Repeat(ctx); err != nil {
		return verdict{unconfirmed: fmt.Sprint("the page cannot be repeated: ", err)}
	}
	defer x.loader.Close()
	x.leaves = <-listed
	if x.odd = repeat.OddFigure(s.Text, x.control.Value); x.odd >= 0 {
		repeated := *s.Element
		repeated.Text = x.control.Value
		x.Subject = NewSubject(&repeated, capture)
		x.leaves = x.leavesOf(capture)
	}

	proven, switching := x.run(ctx)
	if x.odd >= 0 && len(proven) > 0 {
		x.tryOddFigure(ctx)
	}
	if errors.Is(x.err, errAstray) {
		return verdict{unconfirmed: x.err.Error()}
	}
	found := verdict{sources: x.sourcesOf(ctx, append(proven, switching...)), inert: map[valueAt]bool{}}
	for _, l := range x.pick(func(l *leaf) bool { return l.alike.Quality > 0 }) {
		at := valueAt{l.part.Exchange, likeness.ValueOf(l.text).Text}
		inert, seen := found.inert[at]
		found.inert[at] = x.cleared[l] && (inert || !seen)
	}
	switch {
	case len(proven) > 0 && len(found.sources) > 0:
	case len(proven) > 0 || x.inCode:
		found.unconfirmed = "the value is written in the page's code, or is masked"
	case len(switching) > 0 && x.err == nil && !x.unfinished:
		found.unconfirmed = "the values that the element changed with may only choose what is shown"
	case x.err != nil:
		found.unconfirmed = x.err.Error()
	case x.unfinished:
		found.unconfirmed = errSpent.Error()
	default:
		found.unconfirmed = "the element did not follow any value that the page received"
	}
	return found
}

// sourcesOf names the findings. The proven parts of a text that are in one response make one source.
func (x *experiment) sourcesOf(ctx context.Context, findings []finding) (sources []*Source) {
	for i, f := range findings {
		source := f.source
		if source == nil {
			source = x.locate(ctx, f)
		}
		if source == nil && i == 0 && f.proof >= encodes {
			return nil // the lesser parts of a text are not its source
		}
		if source == nil {
			continue
		}
		source.Confirmed = f.proof >= encodes
		source.Confidence = ratings[f.proof].confidence
		source.Evidence = []string{ratings[f.proof].evidence}
		if x.odd >= 0 {
			source.Evidence = append(source.Evidence, fmt.Sprintf("figure %d of the text is another in the copy, as a time would be, and was not traced", x.odd+1))
		}
		if source.Confirmed && len(sources) > 0 {
			source.Confidence = min(source.Confidence, sources[0].Confidence)
		}
		same := slices.IndexFunc(sources, func(other *Source) bool {
			return source.Confirmed && other.Exchange == source.Exchange && other.State == source.State && other.Kind == source.Kind && other.Header == source.Header
		})
		switch {
		case same < 0:
			sources = append(sources, source)
		case sources[same].Path != source.Path:
			sources[same].JoinedWith = append(append(sources[same].JoinedWith, source.Path), source.JoinedWith...)
		case source.Found != nil && source.Found.Message != sources[same].Found.Message:
			sources[same].InPieces = true
		}
	}
	return sources
}

// refutes reports whether a source that resembles the element was changed, to no effect.
func (v verdict) refutes(source *Source) bool {
	return !source.Sent && v.inert[valueAt{source.Exchange, likeness.ValueOf(source.Value).Text}]
}

package trace

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

// mostUnconfirmed is the highest confidence of a source that no experiment has proven.
const mostUnconfirmed = 0.8

// resemblances returns the sources that look like the element's value. Each has less confidence for every rival that is about as good.
func (s *Subject) resemblances(capture Capture, options Options) (sources []*Source) {
	payloads, markup := s.decode(capture, options)
	weights := map[*Source]float64{}
	byPlace := map[string]*Source{} // the responses of a poll and the messages of a feed are one source
	for _, c := range s.search(payloads) {
		if c.isCredential() {
			continue
		}
		source := sourceOf(c)
		distinct, fit := s.shown.MatchStrength(c.Match)
		support := s.support(c)
		if support > 0.25 {
			source.Evidence = []string{"what is shown around the element is stored around it"}
		}
		doubt := (1 - distinct) * (1 - support)
		source.Confidence = mostUnconfirmed * (1 - doubt/2) * fit
		weights[source] = math.Pow(doubt+0.01, -4) * math.Pow(fit, 8)
		address, _, _ := strings.Cut(c.Exchange.URL, "?")
		place := fmt.Sprint(address, c.sent, source.Operation, c.State, source.Path)
		if other := byPlace[place]; other == nil || weights[source] > weights[other] {
			byPlace[place] = source
			sources = append(slices.DeleteFunc(sources, func(s *Source) bool { return s == other }), source)
		}
	}
	total := 0.0
	for _, source := range sources {
		total += weights[source]
	}
	served := slices.ContainsFunc(markup, func(m *Source) bool { return m.Kind == HTML && m.Confidence == mostUnconfirmed })
	for _, source := range sources {
		source.Confidence *= 0.5 + 0.5*math.Sqrt(weights[source]/total)
		if served && source.Kind != State { // what came in the HTML did not come from a later request
			source.Confidence /= 2
		}
	}
	return append(markup, sources...)
}

// support says, from 0 to 1, how much of what is around the element is stored around a candidate: its neighbours in the record, and the other rows in the list.
func (s *Subject) support(c *Candidate) float64 {
	_, share := c.ListAmong(s.Peers)
	doubt := 1 - 0.85*share*share
	relatives := c.Relatives()
	for _, n := range s.Neighbours {
		best := 0.0
		for _, r := range relatives {
			if m := n.MatchReadable(r.name, r.Value); m.Quality > 0 {
				distinct, fit := n.MatchStrength(m)
				best = max(best, distinct*fit*r.closeness*n.closeness)
			}
		}
		doubt *= 1 - best
	}
	return 1 - doubt
}

func sourceOf(c *Candidate) *Source {
	e := c.Exchange
	source := &Source{
		Kind: c.kind, URL: e.URL, Path: c.Path.Format("$"), Value: c.value.Raw, Request: e.ID, Sent: c.sent, Format: c.Format,
		Exchange: e, Found: c,
	}
	switch c.kind {
	case State:
		source.State = c.State.Name
	case REST:
		source.Method = e.Method
		if operations := Operations(e.URL, e.PostData); operations != nil {
			source.Kind = GraphQL
			source.Operation = operations[c.BatchIndex(len(operations))].Name
		}
	}
	return source
}

// BatchIndex is which of a request's operations the candidate answers.
func (c *Candidate) BatchIndex(size int) int {
	if len(c.Path) == 0 {
		return 0
	}
	return min(int(c.Path[0].Key.Num), size-1)
}

package meter

import (
	"cmp"
	"slices"

	"glovebox/internal/base/wasm"
)

// Go's linker leaves every run of zeros out of a module's data, which makes tens of thousands of
// segments. Reading and placing so many would take longer than a short run, so neighbours are joined.
const maxGapBytes = 64 // bytes of zeros that may fill the space between two

type segment struct {
	address int64
	data    []byte
}

// joinData changes a data section only if the memory starts empty, no code can
// name a segment, and all have fixed addresses and do not overlap.
func (w *rewriter) joinData(section []byte) []byte {
	segments, ok := fixedSegments(section)
	if !ok || w.importsMemory || w.sections[dataCountSection] != nil {
		return section
	}
	slices.SortStableFunc(segments, func(a, b segment) int { return cmp.Compare(a.address, b.address) })
	joined := segments[:1]
	for _, next := range segments[1:] {
		last := &joined[len(joined)-1]
		switch gap := next.address - last.address - int64(len(last.data)); {
		case gap < 0:
			return section
		case gap > maxGapBytes:
			joined = append(joined, next)
		default:
			last.data = append(last.data, make([]byte, gap)...)
			last.data = append(last.data, next.data...)
		}
	}
	out := appendU32(nil, uint32(len(joined)))
	for _, s := range joined {
		out = append(out, 0, wasm.OpI32Const) // an active segment of the first memory, at a constant address
		out = appendI64(out, s.address)
		out = append(out, wasm.OpEnd)
		out = appendSized(out, s.data)
	}
	return out
}

// fixedSegments reports whether a section has segments, and each a constant address.
func fixedSegments(section []byte) (segments []segment, ok bool) {
	r := newReader(section)
	for range r.u32() {
		if r.u32() != 0 || r.byte() != wasm.OpI32Const {
			return nil, false
		}
		address, ok := smallConstant(r.number(5))
		if !ok || r.byte() != wasm.OpEnd {
			return nil, false
		}
		segments = append(segments, segment{int64(address), r.sized().data})
	}
	return segments, len(segments) > 0
}

package meter

import "glovebox/internal/base/wasm"

// Much of a program's time goes into short functions, or the short ways through them, where a
// charge would cost as much as the work. So a light function pays nothing on entry:
// each caller adds its longest path to the caller's own.
const (
	maxLightPath  = 64   // instructions on any unpaid path, with those of light callees
	maxLightBytes = 1000 // bytes of code
	maxLightDepth = maxLightPath / callWeight
)

// callee is what a call means for the function that makes it.
type callee struct {
	pays       bool  // it charges on entry, and so ends the caller's unpaid path
	length     int64 // instructions that it adds to that path
	frame      int64 // bytes that it adds to the caller's frame, if it may recurse
	mayRecurse bool  // it may lead to calls that are not light, and so to recursion
}

var (
	payingCallee = callee{pays: true, mayRecurse: true}
	// opaqueCallee is an import, which the host charges for, or whatever a table holds. No light function is in a table.
	opaqueCallee = callee{mayRecurse: true}
	// undecidedCallee is too long for its caller to be light. So some function on every cycle of calls pays.
	undecidedCallee = callee{length: maxLightPath + 1}
)

// callee decides once whether a function is light. depth counts the callers that wait for the answer.
func (w *rewriter) callee(index uint32, depth int) callee {
	known, ok := w.callees[index]
	switch {
	case ok:
		return known
	case index < w.imported:
		return opaqueCallee
	case w.inTable[index], len(w.bodies[index-w.imported-1]) > maxLightBytes:
		return payingCallee
	case depth > maxLightDepth:
		return undecidedCallee
	}
	w.callees[index] = undecidedCallee
	if known = w.analyse(w.body(index), depth+1); known.length > maxLightPath {
		known = payingCallee
	}
	w.callees[index] = known
	return known
}

// analyse describes a function as if it were light.
func (w *rewriter) analyse(b *body, depth int) (summary callee) {
	flow := newFlow()
	for i, next := range b.instructions {
		called := w.calledBy(b, i, depth)
		summary.length = max(summary.length, flow.extendPath(next.op, called))
		if called.mayRecurse { // any other has returned before the stack grows deeper
			summary.frame = max(summary.frame, called.frame)
			summary.mayRecurse = true
		}
		flow.advance(next.op, b.targets(i), called)
	}
	summary.frame += b.frameSize()
	return summary
}

// calledBy returns the zero callee for an instruction that is no call.
func (w *rewriter) calledBy(b *body, i, depth int) callee {
	switch b.instructions[i].op {
	case wasm.OpCall:
		return w.callee(b.operand(i), depth)
	case wasm.OpCallIndirect:
		return opaqueCallee
	}
	return callee{}
}

package meter

import "glovebox/internal/base/wasm"

// Charging each basic block would cost half as much again as the work. So a
// call or an iteration of a loop pays a flat price, and a path pays by length only
// when it grows long without meeting either.
const (
	stepCost      = 12  // a call, or one iteration of a loop
	dispatchCost  = 32  // an iteration in a function that switches by table, as an interpreter's does, which takes longer
	maxUnpaidPath = 160 // the most instructions on a path to a charge, or from one to a return
	callWeight    = 4   // instructions that a call counts as
)

// A return meets no charge, so a recursion runs the last path of every frame with no check between them.
// A frame takes at least this many bytes for each instruction of that path, which bounds their sum.
const stackPerInstruction = 2

// weight is an instruction's share of a path's length.
func weight(op opcode) int64 {
	switch op {
	case wasm.OpNop, wasm.OpBlock, wasm.OpLoop, wasm.OpElse, wasm.OpEnd:
		return 0
	case wasm.OpCall, wasm.OpCallIndirect:
		return callWeight
	case wasm.OpMemoryGrow, wasm.OpTableGrow: // these leave native code
		return 2 * maxUnpaidPath
	}
	return 1
}

func isBulk(op opcode) bool {
	switch op {
	case wasm.OpMemoryInit, wasm.OpMemoryCopy, wasm.OpMemoryFill, wasm.OpTableInit, wasm.OpTableCopy, wasm.OpTableFill:
		return true
	}
	return false
}

// flow follows structured control flow, and knows the longest unpaid path
// that reaches the current instruction.
type flow struct {
	unpaid int64
	labels []label
}

type label struct {
	isLoop      bool
	unpaidAtIf  int64 // unpaid where an if jumps over its first arm
	unpaidAtEnd int64 // the most unpaid on any branch to the end
}

func newFlow() *flow { return &flow{labels: make([]label, 1, 16)} }

// extendPath adds op and what it calls to the path, and returns the path's length.
func (f *flow) extendPath(op opcode, called callee) int64 {
	f.unpaid += weight(op) + called.length
	return f.unpaid
}

// endPath returns what must be charged for the path, and starts a new one.
func (f *flow) endPath() int64 {
	owed := f.unpaid
	f.unpaid = 0
	return owed
}

// advance moves past op, which may branch to the given labels.
func (f *flow) advance(op opcode, targets []uint32, called callee) {
	if called.pays {
		f.unpaid = 0
	}
	last := len(f.labels) - 1
	for _, target := range targets {
		if l := &f.labels[last-int(target)]; !l.isLoop {
			l.unpaidAtEnd = max(l.unpaidAtEnd, f.unpaid)
		}
	}
	l := &f.labels[last]
	switch op {
	case wasm.OpBlock:
		f.labels = append(f.labels, label{})
	case wasm.OpIf:
		f.labels = append(f.labels, label{unpaidAtIf: f.unpaid})
	case wasm.OpLoop:
		f.labels = append(f.labels, label{isLoop: true})
		f.unpaid = 0
	case wasm.OpElse:
		l.unpaidAtEnd = max(l.unpaidAtEnd, f.unpaid)
		f.unpaid = l.unpaidAtIf
		l.unpaidAtIf = 0
	case wasm.OpEnd:
		f.unpaid = max(f.unpaid, l.unpaidAtEnd, l.unpaidAtIf)
		f.labels = f.labels[:last]
	case wasm.OpBr, wasm.OpBrTable, wasm.OpReturn, wasm.OpUnreachable:
		f.unpaid = 0
	}
}

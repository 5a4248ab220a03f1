package meter

import "glovebox/internal/base/wasm"

// body is a decoded function, with its indexes moved.
type body struct {
	signature
	groups       uint32 // of locals
	declarations []byte
	localCount   uint32 // with the parameters

	instructions []instruction
	code         []byte
	labels       []uint32 // that the branches name, in order
}

// instruction is one decoded instruction. Its bytes and its labels start where
// those of the one before it end.
type instruction struct {
	op        opcode
	codeEnd   uint32
	labelsEnd uint32
}

func (w *rewriter) readBody(r *reader, s signature) *body {
	b := &body{signature: s, groups: r.count("locals in a function", MaxLocals)}
	var locals uint64
	for range b.groups {
		n := r.u32()
		locals += uint64(n)
		b.declarations = append(appendU32(b.declarations, n), r.valueType())
	}
	r.atMost("locals in a function", locals, MaxLocals)
	b.localCount = uint32(len(s.params)) + uint32(locals)

	b.code = make([]byte, 0, len(r.data))
	b.instructions = make([]instruction, 0, len(r.data)/2)
	d := decoder{rewriter: w, localCount: b.localCount, labelCount: 1}
	for d.labelCount > 0 && r.ok() {
		var op opcode
		op, b.code = d.instruction(r, b.code)
		b.instructions = append(b.instructions, instruction{op, uint32(len(b.code)), uint32(len(d.targets))})
		switch op {
		case wasm.OpBlock, wasm.OpLoop, wasm.OpIf:
			d.labelCount++
		case wasm.OpEnd:
			d.labelCount--
		}
	}
	r.finish()
	b.labels = d.targets
	return b
}

func (b *body) before(i int) instruction {
	if i == 0 {
		return instruction{}
	}
	return b.instructions[i-1]
}

// encoded returns the bytes of instruction i.
func (b *body) encoded(i int) []byte { return b.code[b.before(i).codeEnd:b.instructions[i].codeEnd] }

// targets returns the labels to which instruction i may branch.
func (b *body) targets(i int) []uint32 {
	return b.labels[b.before(i).labelsEnd:b.instructions[i].labelsEnd]
}

// operand returns the index that instruction i names.
func (b *body) operand(i int) uint32 {
	return newReader(b.encoded(i)[1:]).u32()
}

// frameSize estimates the native frame from the code, so that the depth at
// which a guest stops is the same on every machine.
func (b *body) frameSize() int64 {
	return int64(32 + 8*(int(b.localCount)+len(b.results)) + len(b.instructions)/8)
}

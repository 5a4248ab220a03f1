package tune

import (
	"slices"

	"glovebox/internal/base/wasm"
)

// maxInlined is in instructions. The meter estimates a frame from its function's size, and
// a larger interpreter would use up the call stack before a script got its RangeError.
const maxInlined = 40

// inlineInto puts short functions in the place of f's calls to them. Done to every function, it gained no more speed.
func (m *module) inlineInto(f *function) {
	spare := spareLocals{owner: f, byType: map[byte][]int64{}}
	f.code = replace(f.code, func(rest []instruction) (int, []instruction) {
		if in := rest[0]; in.op == wasm.OpCall && in.operand >= imports && len(m.functions[in.operand].code) <= maxInlined {
			return 1, m.functions[in.operand].inlined(&spare)
		}
		return 0, nil
	})
}

// spareLocals are those that a function keeps for inlined code. One call ends before the next starts, so all share them.
type spareLocals struct {
	owner  *function
	byType map[byte][]int64
}

// take returns a distinct local for each of the types.
func (s *spareLocals) take(types []byte) (locals []int64) {
	used := map[byte]int{}
	for _, t := range types {
		if used[t] == len(s.byType[t]) {
			s.byType[t] = append(s.byType[t], s.owner.addLocal(t))
		}
		locals = append(locals, s.byType[t][used[t]])
		used[t]++
	}
	return locals
}

var zeros = map[byte]instruction{
	wasm.TypeI32: do(wasm.OpI32Const), wasm.TypeI64: do(wasm.OpI64Const), wasm.TypeF32: do(wasm.OpF32Const), wasm.TypeF64: do(wasm.OpF64Const),
}

// inlined returns code that does what a call of f does.
func (f *function) inlined(spare *spareLocals) (code []instruction) {
	locals := spare.take(slices.Concat(f.params, f.locals))
	for _, param := range slices.Backward(locals[:len(f.params)]) {
		code = append(code, set(param))
	}
	for i, t := range f.locals {
		if !f.setsFirst(int64(len(f.params) + i)) {
			code = append(code, zeros[t], set(locals[len(f.params)+i]))
		}
	}
	if !slices.ContainsFunc(f.code, func(in instruction) bool { return wasm.OpBr <= in.op && in.op <= wasm.OpReturn }) {
		return append(code, f.renumbered(locals)...)
	}
	return slices.Concat(code, []instruction{with(wasm.OpBlock, f.blockType())}, f.renumbered(locals), []instruction{do(wasm.OpEnd)})
}

// renumbered returns the code with other locals, and a branch out of it for each return.
func (f *function) renumbered(locals []int64) []instruction {
	code := slices.Clone(f.code)
	var depth int64
	for i, in := range code {
		switch {
		case in.isLocal():
			code[i].operand = locals[in.operand]
		case in.opens():
			depth++
		case in.op == wasm.OpEnd:
			depth--
		case in.op == wasm.OpReturn:
			code[i] = with(wasm.OpBr, depth)
		}
	}
	return code
}

// setsFirst reports whether no path reads a local before setting it: it is set, and then only used before that arm ends.
func (f *function) setsFirst(local int64) bool {
	names := func(in instruction) bool { return in.isLocal() && in.operand == local }
	first := slices.IndexFunc(f.code, names)
	if first < 0 {
		return true
	}
	rest := f.code[first:]
	return rest[0].op != wasm.OpLocalGet && !slices.ContainsFunc(rest[armLength(rest):], names)
}

// blockType is that of a block with the function's result.
func (f *function) blockType() int64 {
	if len(f.results) == 0 {
		return wasm.TypeNone
	}
	return int64(f.results[0])
}

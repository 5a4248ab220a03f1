package tune

import "glovebox/internal/base/wasm"

// foldConstants removes what a constant condition or an unused value makes needless.
func foldConstants(code []instruction) []instruction {
	out := make([]instruction, 0, len(code))
	for i := 0; i < len(code); i++ {
		out = append(out, code[i])
		for shorter := true; shorter; {
			out, shorter = foldLast(out)
		}
		if last := out[max(0, len(out)-2):]; startsWith(last, wasm.OpI32Const, wasm.OpIf) && last[0].operand == 0 {
			blockType := last[1].operand
			out = out[:len(out)-2]
			i += 1 + armLength(code[i+1:])
			if code[i].op == wasm.OpElse {
				out = append(out, with(wasm.OpBlock, blockType))
			}
		}
	}
	return out
}

// foldLast shortens the end of code by one rule, if any applies.
func foldLast(code []instruction) (_ []instruction, shorter bool) {
	n := len(code) - 2
	if n < 0 {
		return code, false
	}
	switch first, second := code[n], code[n+1]; {
	case second.op == wasm.OpDrop && (first.op == wasm.OpLocalGet || first.op == wasm.OpI32Const):
		return code[:n], true
	case second.op == wasm.OpDrop && first.op == wasm.OpLocalTee:
		return append(code[:n], set(first.operand)), true
	case second.op == wasm.OpDrop && first.isLoad():
		return append(code[:n], second), true
	case second.op == wasm.OpDrop && first.op == wasm.OpI32Add && code[n-1].op == wasm.OpI32Const:
		return append(code[:n-1], second), true
	case first.op == wasm.OpI32Const && first.operand == 0 && second.op == wasm.OpI32Eqz:
		return append(code[:n], i32(1)), true
	case first.op == wasm.OpI32Const && first.operand == 0 && second.op == wasm.OpBrIf:
		return code[:n], true
	case first.op == wasm.OpI32Const && second.op == wasm.OpBrIf:
		return append(code[:n], with(wasm.OpBr, second.operand)), true
	}
	return code, false
}

// armLength counts the instructions before the else or end of the block that code is in.
func armLength(code []instruction) int {
	depth := 0
	for i, in := range code {
		switch {
		case in.opens():
			depth++
		case depth == 0 && (in.op == wasm.OpElse || in.op == wasm.OpEnd):
			return i
		case in.op == wasm.OpEnd:
			depth--
		}
	}
	return len(code)
}

package tune

// foldConstants removes what a constant condition or an unused value makes needless.
func foldConstants(code []instruction) []instruction {
	out := make([]instruction, 0, len(code))
	for i := 0; i < len(code); i++ {
		out = append(out, code[i])
		for shorter := true; shorter; {
			out, shorter = foldLast(out)
		}
		if last := out[max(0, len(out)-2):]; startsWith(last, opI32Const, opIf) && last[0].operand == 0 {
			blockType := last[1].operand
			out = out[:len(out)-2]
			i += 1 + armLength(code[i+1:])
			if code[i].op == opElse {
				out = append(out, with(opBlock, blockType))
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
	case second.op == opDrop && (first.op == opLocalGet || first.op == opI32Const):
		return code[:n], true
	case second.op == opDrop && first.op == opLocalTee:
		return append(code[:n], set(first.operand)), true
	case second.op == opDrop && first.isLoad():
		return append(code[:n], second), true
	case second.op == opDrop && first.op == opI32Add && code[n-1].op == opI32Const:
		return append(code[:n-1], second), true
	case first.op == opI32Const && first.operand == 0 && second.op == opI32Eqz:
		return append(code[:n], i32(1)), true
	case first.op == opI32Const && first.operand == 0 && second.op == opBrIf:
		return code[:n], true
	case first.op == opI32Const && second.op == opBrIf:
		return append(code[:n], with(opBr, second.operand)), true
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
		case depth == 0 && (in.op == opElse || in.op == opEnd):
			return i
		case in.op == opEnd:
			depth--
		}
	}
	return len(code)
}

package tune

// opposites has the opposite of each comparison of integers, from eq to ge_u.
var opposites = [...]uint16{1, 0, 8, 9, 6, 7, 4, 5, 2, 3}

// fuseBranches writes a br_if on a comparison as an if. wazero joins that to its comparison,
// where for a br_if it puts the answer in a register and tests it.
func (f *function) fuseBranches() {
	carriesValue := []bool{len(f.results) > 0} // of each open label
	f.code = replace(f.code, func(rest []instruction) (int, []instruction) {
		switch in := rest[0]; {
		case in.opens():
			carriesValue = append(carriesValue, in.op != opLoop && in.operand != typeNone)
		case in.op == opEnd:
			carriesValue = carriesValue[:len(carriesValue)-1]
		case len(rest) > 1 && rest[1].op == opBrIf && !carriesValue[len(carriesValue)-1-int(rest[1].operand)]:
			if opposite, ok := oppositeOf(in.op); ok {
				return 2, append(opposite, with(opIf, typeNone), do(opElse), with(opBr, rest[1].operand+1), do(opEnd))
			}
		}
		return 0, nil
	})
}

func oppositeOf(op uint16) (_ []instruction, ok bool) {
	switch {
	case op == opI32Eqz:
		return nil, true
	case op == opI64Eqz:
		return []instruction{i64(0), do(opI64Ne)}, true
	case opI32Eq <= op && op <= opI32GeU:
		return []instruction{do(opI32Eq + opposites[op-opI32Eq])}, true
	case opI64Eq <= op && op <= opI64GeU:
		return []instruction{do(opI64Eq + opposites[op-opI64Eq])}, true
	}
	return nil, false
}

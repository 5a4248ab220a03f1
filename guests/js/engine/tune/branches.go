package tune

import "glovebox/internal/base/wasm"

// opposites has the opposite of each comparison of integers, from eq to ge_u.
var opposites = [...]uint16{1, 0, 8, 9, 6, 7, 4, 5, 2, 3}

// fuseBranches writes a br_if on a comparison as an if. wazero joins that to its comparison,
// where for a br_if it puts the answer in a register and tests it.
func (f *function) fuseBranches() {
	carriesValue := []bool{len(f.results) > 0} // of each open label
	f.code = replace(f.code, func(rest []instruction) (int, []instruction) {
		switch in := rest[0]; {
		case in.opens():
			carriesValue = append(carriesValue, in.op != wasm.OpLoop && in.operand != wasm.TypeNone)
		case in.op == wasm.OpEnd:
			carriesValue = carriesValue[:len(carriesValue)-1]
		case len(rest) > 1 && rest[1].op == wasm.OpBrIf && !carriesValue[len(carriesValue)-1-int(rest[1].operand)]:
			if opposite, ok := oppositeOf(in.op); ok {
				return 2, append(opposite, with(wasm.OpIf, wasm.TypeNone), do(wasm.OpElse), with(wasm.OpBr, rest[1].operand+1), do(wasm.OpEnd))
			}
		}
		return 0, nil
	})
}

func oppositeOf(op uint16) (_ []instruction, ok bool) {
	switch {
	case op == wasm.OpI32Eqz:
		return nil, true
	case op == wasm.OpI64Eqz:
		return []instruction{i64(0), do(wasm.OpI64Ne)}, true
	case wasm.OpI32Eq <= op && op <= wasm.OpI32GeU:
		return []instruction{do(wasm.OpI32Eq + opposites[op-wasm.OpI32Eq])}, true
	case wasm.OpI64Eq <= op && op <= wasm.OpI64GeU:
		return []instruction{do(wasm.OpI64Eq + opposites[op-wasm.OpI64Eq])}, true
	}
	return nil, false
}

package tune

import (
	"encoding/binary"
	"slices"

	"glovebox/internal/base/wasm"
)

// What the passes know of the pinned build, which names few of its functions.
const (
	// knownBuild repeats the pin's checksum on purpose: in another build, these numbers would rewrite the wrong code.
	knownBuild = "620dec23ff7e306113f6c5512f7db94aa1539700a4c5e6e8fe6c2290457d33e8"

	imports = 12

	freeValue      = 40  // JS_FreeValue
	freeValueRT    = 41  // JS_FreeValueRT
	interpreter    = 95  // JS_CallInternal
	pollInterrupts = 96  // js_poll_interrupts
	newFromShape   = 106 // JS_NewObjectFromShape
	fmod           = 297
	allocateString = 331 // js_alloc_string

	contextRuntime = 8        // the offset of JSContext.rt
	traceFlags     = 761      // the offset of JSRuntime.dump_flags, which has three bytes
	firstCounted   = -9 << 32 // a value from here up points to just after its count of references
)

// withoutTracing takes each test of a trace flag as false. Nothing sets one, and the interpreter tests one at every instruction.
func withoutTracing(code []instruction) []instruction {
	return replace(code, func(rest []instruction) (int, []instruction) {
		if startsWith(rest, wasm.OpI32Load8U, wasm.OpI32Const, wasm.OpI32And) && traceFlags <= rest[0].operand && rest[0].operand < traceFlags+3 {
			return 3, []instruction{do(wasm.OpDrop), i32(0)}
		}
		return 0, nil
	})
}

// dispatchDirectly makes the interpreter branch on an opcode. Its computed goto was compiled
// to a load from a constant table, and then a branch on what that holds.
func (m *module) dispatchDirectly() {
	memory := m.initialMemory()
	f := m.functions[interpreter]
	f.code = replace(f.code, func(rest []instruction) (int, []instruction) {
		if !startsWith(rest, wasm.OpI32Const, wasm.OpI32Shl, wasm.OpI32Load, wasm.OpI32Const, wasm.OpI32Sub, wasm.OpBrTable) {
			return 0, nil
		}
		table := memory[rest[2].operand:]
		cases := rest[5].labels
		direct := do(wasm.OpBrTable)
		for opcode := range 256 {
			chosen := binary.LittleEndian.Uint32(table[4*opcode:]) - uint32(rest[3].operand)
			direct.labels = append(direct.labels, cases[min(chosen, uint32(len(cases)-1))])
		}
		return 6, []instruction{direct}
	})
}

// addFastPaths gives some functions a short body for their usual case, which can then be inlined.
func (m *module) addFastPaths() {
	m.functions[pollInterrupts].code = []instruction{i32(0)} // no handler is set: fuel stops a script

	free := m.moveBody(freeValueRT)
	m.functions[freeValueRT].dropReference(get(0), get(1), free)
	m.functions[freeValue].dropReference(get(0), with(wasm.OpI32Load, contextRuntime), get(1), free)

	divide := m.moveBody(fmod)
	m.functions[fmod].remainderOfIntegers(get(0), get(1), divide)
}

// moveBody copies a function to a new index, and returns a call of the copy.
func (m *module) moveBody(index int) instruction {
	moved := *m.functions[index]
	m.functions[index].locals = nil
	m.functions = append(m.functions, &moved)
	return with(wasm.OpCall, int64(len(m.functions)-1))
}

// dropReference leaves only the last reference to a value to the code that frees it.
func (f *function) dropReference(free ...instruction) {
	const value = 1
	address := f.addLocal(wasm.TypeI32)
	count := f.addLocal(wasm.TypeI32)
	f.code = slices.Concat([]instruction{
		get(value), i64(firstCounted), do(wasm.OpI64GeU), with(wasm.OpIf, wasm.TypeNone),
		get(value), do(wasm.OpI32WrapI64), i32(4), do(wasm.OpI32Sub), tee(address), do(wasm.OpI32Load), tee(count),
		i32(1), do(wasm.OpI32GtS), with(wasm.OpIf, wasm.TypeNone),
		get(address), get(count), i32(1), do(wasm.OpI32Sub), do(wasm.OpI32Store),
		do(wasm.OpElse),
	}, free, []instruction{do(wasm.OpEnd), do(wasm.OpEnd)})
}

// remainderOfIntegers divides once where both numbers are whole and positive. The C library takes a step for each bit.
func (f *function) remainderOfIntegers(otherwise ...instruction) {
	var whole [2]int64
	f.code = []instruction{with(wasm.OpBlock, wasm.TypeNone)}
	for param := range int64(2) {
		whole[param] = f.addLocal(wasm.TypeI64)
		f.code = append(f.code,
			// 2^63 saturates, and would convert back to itself. Adding one makes it negative.
			get(param), do(wasm.OpI64FromF64), tee(whole[param]), i64(1), do(wasm.OpI64Add), i64(1), do(wasm.OpI64GtS),
			get(whole[param]), do(wasm.OpF64FromI64), get(param), do(wasm.OpF64Eq),
			do(wasm.OpI32And), do(wasm.OpI32Eqz), with(wasm.OpBrIf, 0))
	}
	f.code = append(f.code, get(whole[0]), get(whole[1]), do(wasm.OpI64RemU), do(wasm.OpF64FromI64), do(wasm.OpReturn), do(wasm.OpEnd))
	f.code = append(f.code, otherwise...)
}

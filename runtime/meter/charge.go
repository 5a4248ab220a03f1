package meter

import "glovebox/internal/base/wasm"

// charge takes fuel, and calls refill if that overdraws it.
func (f *function) charge(fuel int64) {
	f.take(fuel << 32)
	f.refillIfNegative()
}

// chargeIteration is charge at the head of a loop. After a refill it undoes the charge and starts
// the iteration again, so that no path joins the usual one, which keeps its values in registers.
func (f *function) chargeIteration(fuel int64, blockType byte) {
	if blockType != wasm.TypeNone && !isValueType(blockType) { // the branch would need the loop's parameters
		f.charge(fuel)
		return
	}
	f.take(fuel << 32)
	f.emit(wasm.OpI64Const, 0, wasm.OpI64GeS, wasm.OpIf, wasm.TypeNone, wasm.OpElse)
	f.emitIndexed(wasm.OpCall, f.imported)
	f.refund(fuel << 32)
	f.emit(wasm.OpBr, 1, wasm.OpEnd)
}

// chargeBulk charges for a bulk instruction, whose length is on top of the
// stack. At one unit for four bytes, the largest length fits the counter.
func (f *function) chargeBulk() {
	length := f.scratchLocal(wasm.TypeI32)
	f.emitIndexed(wasm.OpLocalTee, length)
	f.emitIndexed(wasm.OpGlobalGet, f.globals)
	f.emitIndexed(wasm.OpLocalGet, length)
	f.emit(wasm.OpI64ExtendU, wasm.OpI64Const, 2, wasm.OpI64ShrU, wasm.OpI64Const, stepCost, wasm.OpI64Add, wasm.OpI64Const, 32, wasm.OpI64Shl)
	f.subtract()
	f.refillIfNegative()
}

// enter takes fuel and a frame, and calls refill if either is overdrawn.
func (f *function) enter(fuel, frame int64) {
	f.take(fuel<<32 | frame)
	f.emitI64(overdrawnBits)
	f.emit(wasm.OpI64And, wasm.OpI64Const, 0, wasm.OpI64Eq)
	f.refillUnless()
}

// take lowers the counter, and leaves its value on the stack.
func (f *function) take(amount int64) {
	f.emitIndexed(wasm.OpGlobalGet, f.globals)
	f.emitI64(amount)
	f.subtract()
}

func (f *function) refund(amount int64) {
	f.emitIndexed(wasm.OpGlobalGet, f.globals)
	f.emitI64(amount)
	f.emit(wasm.OpI64Add)
	f.emitIndexed(wasm.OpGlobalSet, f.globals)
}

// subtract stores a difference in the counter, and leaves it on the stack.
func (f *function) subtract() {
	f.emit(wasm.OpI64Sub)
	f.emitIndexed(wasm.OpGlobalSet, f.globals)
	f.emitIndexed(wasm.OpGlobalGet, f.globals)
}

func (f *function) refillIfNegative() {
	f.emit(wasm.OpI64Const, 0, wasm.OpI64GeS)
	f.refillUnless()
}

// refillUnless puts the call in the else arm, which wazero lays out off the hot path.
func (f *function) refillUnless() {
	f.emit(wasm.OpIf, wasm.TypeNone, wasm.OpElse)
	f.emitIndexed(wasm.OpCall, f.imported)
	f.emit(wasm.OpEnd)
}

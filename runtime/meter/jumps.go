package meter

import "glovebox/internal/base/wasm"

// WebAssembly has no goto. So a compiler such as Go's sets a local and goes back to the head of
// a loop, where a br_table on that local leaves one of the blocks that open there. If that block is
// still open at the goto, the jump leads forward, and a branch to the block does the same without another iteration.

// blockStart is where a block, loop or if starts.
type blockStart struct {
	at    int
	table int // where the br_table at a loop's head is, or 0
}

// shortenJumps changes the target of each goto that leads forward.
func (b *body) shortenJumps() {
	open := []blockStart{{at: -1}}
	for i, next := range b.instructions {
		switch next.op {
		case wasm.OpBlock, wasm.OpIf:
			open = append(open, blockStart{at: i})
		case wasm.OpLoop:
			open = append(open, blockStart{i, b.tableAtHead(i)})
		case wasm.OpEnd:
			open = open[:len(open)-1]
		case wasm.OpBr:
			target := &b.targets(i)[0]
			*target -= uint32(b.shortcut(i, open[len(open)-1-int(*target):]))
		}
	}
}

// tableAtHead finds a br_table on a local that only blocks precede in a loop. All must be without a type.
func (b *body) tableAtHead(loop int) int {
	i := loop
	for (i == loop || b.instructions[i].op == wasm.OpBlock) && b.encoded(i)[1] == wasm.TypeNone {
		i++
	}
	if b.instructions[i].op == wasm.OpLocalGet && b.instructions[i+1].op == wasm.OpBrTable {
		return i + 1
	}
	return 0
}

// shortcut returns which of the open labels a branch to the first of them ends up leaving, or 0.
func (b *body) shortcut(branch int, open []blockStart) int {
	loop := open[0]
	constant := branch - 2
	set := branch - 1
	if loop.table == 0 || b.instructions[constant].op != wasm.OpI32Const || b.instructions[set].op != wasm.OpLocalSet ||
		b.operand(set) != b.operand(loop.table-1) {
		return 0
	}
	value, ok := smallConstant(b.encoded(constant)[1:])
	if !ok {
		return 0
	}
	cases := b.targets(loop.table)
	blocks := loop.table - loop.at - 2
	chosen := blocks - int(cases[min(value, uint32(len(cases)-1))])
	if chosen > 0 && chosen < len(open) && open[chosen].at == loop.at+chosen {
		return chosen
	}
	return 0
}

package runtime

import (
	"bytes"
	"context"
	"strconv"
	"sync/atomic"
)

// A bill travels as the last member of a reply, so that a replay pays it too.
const billMember = `,"fuel":`

type billKey struct{}

// Bill charges the guest for computing that a [Host] does in the call that ctx
// belongs to. Without it, a loop of costly calls would outlast any fuel. The
// amount must follow from the work, never from the clock.
func Bill(ctx context.Context, fuel uint64) {
	if bill, ok := ctx.Value(billKey{}).(*atomic.Uint64); ok {
		bill.Add(fuel)
	}
}

func withBill(message []byte, fuel uint64) []byte {
	if fuel == 0 || message == nil {
		return message
	}
	return append(strconv.AppendUint(append(message[:len(message)-1], billMember...), fuel, 10), '}')
}

// cutBill returns a message up to its bill or its closing brace, and the fuel billed.
func cutBill(message []byte) (rest []byte, fuel uint64) {
	whole := bytes.TrimSuffix(message, []byte("}"))
	before := bytes.TrimRight(whole, "0123456789")
	rest, billed := bytes.CutSuffix(before, []byte(billMember))
	if !billed {
		return whole, 0
	}
	fuel, _ = strconv.ParseUint(string(whole[len(before):]), 10, 48) // an edited journal pays the most
	return rest, fuel
}

// costOf is the fuel that receiving a message takes.
func costOf(message []byte) uint64 {
	_, billed := cutBill(message)
	return byteCost*uint64(len(message)) + billed
}

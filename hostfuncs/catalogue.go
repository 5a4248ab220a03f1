// Package hostfuncs is the catalogue of operations, their handlers, and the dispatcher that is
// the one gate in front of them. An operation is declared once, beside its handler; MCP tools, guest
// host calls, `glovebox call`, help and the reference page derive from that.
//
// A handler turns arguments into the use of another package, and its result into a reply.
package hostfuncs

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"sync"

	"glovebox/hostfuncs/internal/arguments"
	"glovebox/internal/base/plainjson"
	"glovebox/safety"
)

// Listing says which tool sets show an operation.
type Listing int

// Each tool set lists its own operations and those of the sets above it.
const (
	Hidden   Listing = iota - 1 // guest plumbing: only guests can call it
	Unlisted                    // listed by --tools all; otherwise reached through call_tool
	Core                        // listed by default
	Code                        // listed even by --tools code
)

// Operation describes one thing that an agent or a guest can ask for.
type Operation struct {
	Name        string
	Description string // for the tool list, where every byte costs each conversation
	Details     string // what help and the reference add to Description
	Permission  safety.Permission
	Listing     Listing
	Guests      bool // guests may call it; Hidden implies this
	PageText    bool // the result can hold text that a page wrote
	Acts        bool // above readonly it can change things, though readonly may call it
	Local       bool // it neither reaches out nor changes anything: no rate limit, and only refusals are audited
	NonBlocking bool // it never waits, so a script's call is answered on the script's own goroutine

	Result any // a value of its result's struct type, where generated clients gain by knowing it

	schemas func() arguments.Schemas
	// bind checks and decodes a call's arguments, and returns its handler with them.
	bind func(c *call, args json.RawMessage) (func(context.Context) (any, error), error)
}

var catalogue = map[string]*Operation{}

// declare adds an operation to the catalogue, from init. Its arguments are the fields
// of Args; package arguments lists the tags. The handler's result reaches guests
// as JSON, and agents as reply.go describes.
func declare[Args any](op Operation, handler func(context.Context, *call, Args) (any, error)) {
	if catalogue[op.Name] != nil {
		panic("operation declared twice: " + op.Name)
	}
	op.Guests = op.Guests || op.Listing == Hidden
	op.schemas = sync.OnceValue(func() arguments.Schemas { return arguments.SchemasOf(reflect.TypeFor[Args]()) })
	op.bind = func(c *call, raw json.RawMessage) (func(context.Context) (any, error), error) {
		var args Args
		err := op.decode(c, raw, &args)
		return func(ctx context.Context) (any, error) { return handler(ctx, c, args) }, err
	}
	catalogue[op.Name] = &op
}

func (op *Operation) decode(c *call, raw json.RawMessage, args any) error {
	// Plumbing that touches nothing, such as a document's, is called by the
	// thousand and only by our own guest code; one pass over it is enough.
	if op.Listing == Hidden && op.Local && (len(raw) == 0 || json.Unmarshal(raw, args) == nil) {
		return nil
	}
	schema := op.schemas().Tool
	if c.run != nil {
		schema = op.schemas().Guest
	}
	given, err := arguments.Decode(op.Name, schema, raw, args)
	c.audit.subject = subjectOf(op.Name, given)
	return err
}

// Schema returns the JSON Schema of op's arguments as a tool.
func (op *Operation) Schema() json.RawMessage {
	return plainjson.Must(op.schemas().Tool)
}

// ResultSchema returns the JSON Schema of op's result, or nil if it declares none.
func (op *Operation) ResultSchema() json.RawMessage {
	if op.Result == nil {
		return nil
	}
	return plainjson.Must(arguments.SchemasOf(reflect.TypeOf(op.Result)).Tool)
}

// Operations returns those that a tool set lists and a permission level may
// call, the most widely listed first.
func Operations(set Listing, permission safety.Permission) []*Operation {
	listed := slices.DeleteFunc(slices.Collect(maps.Values(catalogue)), func(op *Operation) bool {
		return op.Listing < set || op.Permission > permission
	})
	slices.SortFunc(listed, func(a, b *Operation) int {
		return cmp.Or(cmp.Compare(b.Listing, a.Listing), cmp.Compare(a.Name, b.Name))
	})
	return listed
}

// ReadsOnly reports whether op changes nothing when called at a permission level.
func (op *Operation) ReadsOnly(permission safety.Permission) bool {
	return permission == safety.ReadOnly || op.Permission == safety.ReadOnly && !op.Acts
}

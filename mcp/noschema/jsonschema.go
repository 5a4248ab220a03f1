// Package jsonschema takes the place of the validator that mcp-go's server imports,
// which compiles five drafts' meta-schemas whenever a program that links it starts.
//
// mcp-go uses it only if asked to validate, and Glovebox never asks: the dispatcher
// checks the arguments of every call. To ask, remove the replace line from go.mod.
package jsonschema

import "io"

// These panic, because mcp-go answers an error by skipping validation.
const absent = "mcp-go's schema validation is not linked: see mcp/noschema"

type (
	Compiler        struct{}
	Schema          struct{}
	ValidationError struct {
		error
		InstanceLocation []string
		ErrorKind        errorKind
		Causes           []*ValidationError
	}
	errorKind interface{ LocalizedString(printer any) string }
)

func UnmarshalJSON(io.Reader) (any, error)        { panic(absent) }
func NewCompiler() *Compiler                      { panic(absent) }
func (*Compiler) AddResource(string, any) error   { panic(absent) }
func (*Compiler) Compile(string) (*Schema, error) { panic(absent) }
func (*Schema) Validate(any) error                { panic(absent) }

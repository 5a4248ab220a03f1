// Package sdk is what a guest written in Go imports. Calls from several
// goroutines are concurrent, as those under Promise.all are in a script.
//
// It uses only the standard library, because it is built together with the guest.
package sdk

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
)

// Error is a failed call. Returned to [Main], it fails the run with its code.
type Error struct {
	Code    string `json:"code"`
	Message string `json:"message"`
	Next    string `json:"next,omitempty"`
}

func (e *Error) Error() string { return e.Message }

// Is matches by code: errors.Is(err, &sdk.Error{Code: "denied"}).
func (e *Error) Is(target error) bool {
	other, ok := target.(*Error)
	return ok && other.Code == e.Code
}

// Main decodes the run's input, calls run, and makes its value the result.
func Main[In, Out any](run func(In) (Out, error)) {
	var input In
	if err := json.NewDecoder(os.Stdin).Decode(&input); err != nil {
		fail(&Error{Code: "invalid", Message: fmt.Sprintf("the input does not fit the guest: %v", err), Next: "Check the input against the guest's type."})
	}
	result, err := run(input)
	if err != nil {
		fail(err)
	}
	encoder := json.NewEncoder(os.Stdout)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(result); err != nil {
		fail(fmt.Errorf("the result is not JSON: %w", err))
	}
}

// Emit streams one result row.
func Emit(row any) { note("emit", row) }

// Progress reports how far the run has come. A total of zero is unknown.
func Progress(done, total int) { note("progress", map[string]int{"done": done, "total": total}) }

// Incomplete adds to the report a sentence on what the result lacks.
func Incomplete(what string) { note("incomplete", what) }

// fail ends the run.
func fail(err error) {
	failure := Error{Code: "script_error"}
	if known := (*Error)(nil); errors.As(err, &known) { // errors.AsType would need Go 1.26 of every user
		failure = *known
	}
	failure.Message = err.Error()
	note("fail", failure)
}

func note(name string, value any) {
	text, err := encode(value)
	if err != nil {
		fail(fmt.Errorf("%s was given what is not JSON: %w", name, err))
	}
	call(name, text)
}

// Package contract holds a run to the JSON Schemas in its script's meta.
package contract

import (
	"context"
	"encoding/json"
	"fmt"

	"glovebox/runtime/fault"
)

// Contract checks one run's input, then its rows, then its result. It is not for concurrent use.
type Contract struct {
	ctx           context.Context // the run's
	input, output *schema
	listsRows     bool // output describes a list's items, and so each row
	items         *schema

	rows   int
	badRow error
}

// New compiles the schemas. An absent one allows anything.
func New(ctx context.Context, input, output json.RawMessage) (c *Contract, err error) {
	c = &Contract{ctx: ctx}
	if c.input, err = compile("meta.input", input); err != nil {
		return nil, err
	}
	if c.output, err = compile("meta.output", output); c.output != nil {
		schema := c.output.Schema()
		c.listsRows = schema.Type == "array" || schema.Items != nil
	}
	return c, err
}

// Input refuses an input that does not fit. An empty one is {}, as the guest sees it.
func (c *Contract) Input(input json.RawMessage) error {
	if len(input) == 0 {
		input = json.RawMessage("{}")
	}
	return c.input.check(c.ctx, input, func(why string) error {
		return fault.New(fault.Invalid, "the input does not fit meta.input: %s", why).Try("Pass an input that fits %.1000s", c.input.text())
	})
}

// InputProblems is Input for a form, which shows each problem at its field.
func (c *Contract) InputProblems(input json.RawMessage) ([]Problem, error) {
	return c.input.problems(c.ctx, input)
}

// Row takes note of an emitted row.
func (c *Contract) Row(row json.RawMessage) {
	c.rows++
	if c.output == nil || c.badRow != nil {
		return
	}
	schema := c.output
	if c.listsRows {
		row = fmt.Appendf(nil, "[%s]", row)
		if c.rows == 1 {
			// Bounds on the whole list cannot hold of one row. Output checks its length.
			c.items = withoutListBounds(c.output)
		}
		schema = c.items
	}
	var problems []Problem
	problems, c.badRow = schema.problems(c.ctx, row)
	for i, problem := range problems {
		if c.listsRows && len(problem.Path) > 0 {
			problems[i].Path = problem.Path[1:] // the list is ours
		}
	}
	if len(problems) > 0 {
		c.badRow = outputMismatch(fmt.Sprintf("row %d", c.rows), sentenceOf(problems))
	}
}

func withoutListBounds(list *schema) *schema {
	looser := list.Schema().CloneSchemas()
	looser.MinItems = nil
	looser.Contains = nil
	resolved, err := looser.Resolve(nil)
	if err != nil {
		return list // a $ref points into what was dropped
	}
	return &schema{resolved, list.steps}
}

// Output judges a run that has completed. Its output is its rows if it emitted
// any, unless the schema is not a list's and there is a result for it to describe.
func (c *Contract) Output(result json.RawMessage) error {
	if c.output == nil {
		return nil
	}
	if len(result) > 0 && (c.rows == 0 || !c.listsRows) {
		return c.output.check(c.ctx, result, func(why string) error { return outputMismatch("the result", why) })
	}
	switch schema := c.output.Schema(); {
	case c.badRow != nil:
		return c.badRow
	case schema.MinItems != nil && c.rows < *schema.MinItems:
		return outputMismatch("the output", fmt.Sprintf("got %d rows, want at least %d", c.rows, *schema.MinItems))
	case schema.MaxItems != nil && c.rows > *schema.MaxItems:
		return outputMismatch("the output", fmt.Sprintf("got %d rows, want at most %d", c.rows, *schema.MaxItems))
	case c.rows == 0 && !c.listsRows && c.output.Validate(nil) != nil:
		return outputMismatch("the output", "the script returned nothing and emitted no rows")
	}
	return nil
}

func outputMismatch(what, why string) error {
	return fault.New(fault.ScriptError, "%s does not fit meta.output: %s", what, why).
		Try("The site may have changed. Fix the script or its schema; the report keeps what the run gave.")
}

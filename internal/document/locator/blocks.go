package locator

import (
	"slices"
	"strings"
)

// Blocks lists the starts of a target that name a block around its element: #done for "#done li".
// It leaves out those that go by tags alone or by position, and all if the target may lead out of a block.
func (t Target) Blocks() (blocks []Target) {
	leadsOut := func(step Step) bool {
		isSplitBy := func(r rune) bool { return len(splitOutside(step.Value, string(r))) > 1 }
		return step.Kind == "xpath" || step.Kind == "or" || step.Kind == "css" && strings.ContainsFunc("+~,", isSplitBy)
	}
	if slices.ContainsFunc(t.Steps, leadsOut) {
		return nil
	}
	isNamed := func(step Step) bool { return step.Pattern != nil || strings.ContainsAny(step.Value, "#.[") }
	add := func(steps []Step) {
		if block := (Target{Text: t.Text, Steps: steps}); slices.ContainsFunc(steps, isNamed) && len(block.Indexes()) == 0 {
			blocks = append(blocks, block)
		}
	}
	for i, step := range t.Steps {
		if slices.Contains([]string{"css", "role", "text", "label", "attribute"}, step.Kind) {
			add(t.Steps[:i])
		}
		if step.Kind != "css" {
			continue
		}
		spaced := strings.Join(splitOutside(step.Value, ">"), " > ")
		parts := slices.DeleteFunc(splitOutside(spaced, " "), func(part string) bool { return part == "" })
		for end := 1; end < len(parts); end++ {
			if parts[end-1] != ">" {
				add(append(slices.Clone(t.Steps[:i]), Step{Kind: "css", Value: strings.Join(parts[:end], " ")}))
			}
		}
	}
	return blocks
}

package hostfuncs

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"glovebox/guests/js"
	"glovebox/hostfuncs/internal/arguments"
	"glovebox/internal/base/clip"
	"glovebox/runtime/fault"
	"glovebox/safety"
)

// topic is a page of help that is not about one operation.
type topic struct {
	summary string
	text    func(*call) (string, error)
}

var topics = map[string]topic{}

// declareTopic adds a page of help, from init.
func declareTopic(name, summary string, text func(*call) (string, error)) {
	topics[name] = topic{summary, text}
}

func init() {
	declare(Operation{
		Name:        "help",
		Description: "Topics: guest (the script API's types), query, targets, operations, policy, or an operation's name.",
		Listing:     Code,
		Guests:      true,
		Local:       true,
		NonBlocking: true,
	}, help)
	declareTopic("guest", "the types of what scripts can use (glovebox.d.ts)", func(*call) (string, error) { return js.Types(), nil })
	declareTopic("targets", "the ways to name an element", func(*call) (string, error) { return targetsHelp, nil })
	declareTopic("operations", "every operation that this profile permits", listOperations)
	declareTopic("policy", "the permission, network rules, limits and secret names in force", func(c *call) (string, error) {
		text, err := marshal(c.profile.Effective())
		return string(text), err
	})
}

const targetsHelp = `@e12: a ref from a snapshot
#cart > li, li:has-text("Saw") button, a:visible: CSS, which is how bare words are read too
//table//a: XPath
text=save, text="Save", text=/^save$/i: the smallest element with that text, in part, exactly or by pattern
role=button[name="Save"], role=tab[selected]: a role, with a name or states
label=Town, placeholder=, alt=, title=, testid=: a label or an attribute
form >> text=Save, li >> nth=-1: each step searches in, or filters, what the last one found
frame=f1 >> button, #chat >> enter-frame >> button: inside a frame`

// Topics names the pages of help that are not about one operation.
func Topics() []string { return slices.Sorted(maps.Keys(topics)) }

// topicAliases are names that agents guess.
var topicAliases = map[string]string{"api": "guest", "types": "guest", "glovebox.d.ts": "guest", "js": "guest", "page": "guest", "tools": "operations", "sql": "query", "target": "targets", "selectors": "targets"}

type helpArgs struct {
	Topic string `json:"topic,omitempty"`
}

func help(_ context.Context, c *call, args helpArgs) (any, error) {
	name := strings.ToLower(strings.TrimSpace(args.Topic))
	if meant, ok := topicAliases[name]; ok {
		name = meant
	}
	if page, ok := topics[name]; ok {
		text, err := page.text(c)
		return plainText(text), err
	}
	if op := catalogue[name]; op != nil && op.Listing != Hidden {
		return plainText(fmt.Sprintf("%s: %s\n%s\nSchema: %s", op.Name, op.Explain(), op.access(), op.Schema())), nil
	}
	names := Topics()
	if name != "" {
		return nil, fault.New(fault.NotFound, "there is no help on %.80q", args.Topic).Try("%sAsk for %s, or an operation's name.", suggest(name), strings.Join(names, ", "))
	}
	var index strings.Builder
	for _, name := range names {
		fmt.Fprintf(&index, "%s: %s\n", name, topics[name].summary)
	}
	return plainText(index.String() + "An operation's name gives its details and schema."), nil
}

func listOperations(c *call) (string, error) {
	var list strings.Builder
	for _, op := range Operations(Unlisted, c.policy.Permission()) {
		fmt.Fprintf(&list, "%s %s: %s\n", op.Name, arguments.Signature(op.schemas().Tool), op.Description)
	}
	return list.String() + "Reach one that is not listed as a tool with call_tool {name, args}, or in a script with host.call(name, args).", nil
}

// Explain is all that is said of what op does.
func (op *Operation) Explain() string {
	return strings.TrimSpace(op.Description + " " + op.Details)
}

func (op *Operation) access() string {
	guests := "Guests cannot call it."
	if op.Guests {
		guests = "Guests can call it."
	}
	return fmt.Sprintf("Needs `%s`. %s", op.Permission, guests)
}

// otherNames are what other browser tools call an operation.
var otherNames = map[string]string{
	"fill_form": "browser_fill", "select_option": "browser_fill", "file_upload": "browser_fill", "check": "browser_fill",
	"goto": "browser_navigate", "open": "browser_navigate", "take_screenshot": "browser_screenshot", "wait_for": "browser_wait",
}

// suggest returns "Did you mean X? " for a name that is close to an operation's, and otherwise "".
func suggest(wrong string) string {
	wrong = strings.ToLower(clip.Head(wrong, 80))
	meant := otherNames[strings.TrimPrefix(wrong, "browser_")]
	for _, op := range Operations(Unlisted, safety.Full) {
		if op.Name == meant || op.Name == "browser_"+wrong || levenshtein.ComputeDistance(wrong, op.Name) <= 2 {
			return "Did you mean " + op.Name + "? "
		}
	}
	return ""
}

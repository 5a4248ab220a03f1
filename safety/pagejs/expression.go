package pagejs

import (
	"strings"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/js"
)

// Expression returns code that [Check] has passed as one
// expression, to be put in parentheses and, if it gives a function, called.
// Statements become a function that returns the last of them, as a console
// does. Line numbers are kept.
func Expression(code string) string {
	expression := trimSemicolon(code) + "\n"
	if tree, err := parseJS("(" + expression + ")"); err == nil {
		if awaits(tree) {
			return "async () => (" + expression + ")"
		}
		return expression
	}
	tree, err := parseJS(code)
	if err != nil {
		return expression // The engine will report it.
	}
	head := "() => {"
	if awaits(tree) {
		head = "async " + head
	}
	return head + returnLast(code, tree) + "\n}"
}

func parseJS(code string) (*js.AST, error) {
	return js.Parse(parse.NewInputString(code), js.Options{Inline: true}) // Inline admits a top-level return.
}

func trimSemicolon(code string) string { return strings.TrimRight(code, "; \t\r\n") }

// returnLast puts "return" before a final expression statement. The tree holds
// no positions, so it tries each place where a statement could start, from the
// end, until the text parses to the tree that is wanted.
func returnLast(code string, tree *js.AST) string {
	statements := withoutEmpty(tree)
	if len(statements) == 0 {
		return code
	}
	last, ok := statements[len(statements)-1].(*js.ExprStmt)
	if !ok {
		return code
	}
	want := (&js.ReturnStmt{Value: last.Value}).String()
	for end := len(code); end >= 0; {
		end = strings.LastIndexAny(code[:end], ";}\n/")
		rest := strings.TrimLeft(code[end+1:], " \t")
		// A look at the rest alone is quick, and rules out nearly every place.
		if alone, err := parseJS("return " + rest); err != nil || alone.List[0].String() != want {
			continue
		}
		changed := code[:len(code)-len(rest)] + ";return " + rest
		if tree, err := parseJS(changed); err == nil {
			if got := withoutEmpty(tree); len(got) == len(statements) && got[len(got)-1].String() == want {
				return changed
			}
		}
	}
	return code
}

func withoutEmpty(tree *js.AST) (statements []js.IStmt) {
	for _, statement := range tree.List {
		switch statement.(type) {
		case *js.EmptyStmt, *js.Comment:
		default:
			statements = append(statements, statement)
		}
	}
	return statements
}

func awaits(tree *js.AST) bool {
	var search awaitSearch
	js.Walk(&search, tree)
	return search.found
}

// awaitSearch looks for an await outside every function.
type awaitSearch struct{ found bool }

// Enter implements js.IVisitor.
func (s *awaitSearch) Enter(node js.INode) js.IVisitor {
	switch node := node.(type) {
	case *js.FuncDecl, *js.ArrowFunc, *js.MethodDecl:
		return nil
	case *js.UnaryExpr:
		s.found = s.found || node.Op == js.AwaitToken
	case *js.ForOfStmt:
		s.found = s.found || node.Await
	}
	return s
}

// Exit implements js.IVisitor.
func (*awaitSearch) Exit(js.INode) {}

package writes

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"mime"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/vektah/gqlparser/v2/ast"
	"github.com/vektah/gqlparser/v2/parser"

	"glovebox/internal/base/lazy"
	"glovebox/safety"
)

const (
	// graphQLField is the field by which rules see what a GraphQL request does: graphQLQuery, or "mutation." and each field that it sets off.
	graphQLField = "graphql"
	graphQLQuery = "query"
	graphQLType  = "application/graphql"

	// maxTokens bounds the parser's time and depth.
	maxTokens = 50_000
)

var (
	graphQLPath  = lazy.Regexp(`(?i)^\w+://[^/]+(/[\w-]+)*/_?(graphql|gql)(\.json|\.php|/v\d+)?/?$`)
	mutationWord = lazy.Regexp(`(^|[}\n\r])[\s,\x{FEFF}]*mutation\b[^{]*\{`)
)

// isGraphQLPath reports whether an address is one at which servers speak GraphQL. Any other
// may ignore the body and act on the address, as POST /orders/7/cancel does.
func isGraphQLPath(address string) bool { return graphQLPath().MatchString(address) }

// onlyNamesOperation reports whether a URL's query, which has so many fields, is empty or the label that clients add for logs.
func onlyNamesOperation(query string, fields int) bool {
	name, _, _ := strings.Cut(query, "=")
	return fields == 0 || fields == 1 && slices.Contains([]string{"operationName", "opname"}, name)
}

// isJSON, unlike gjson's own check, bounds the depth.
func isJSON(text []byte) bool { return json.Valid(text) }

// operationsInBody lists what a GraphQL request or a batch of them does. It is nil for any other body.
func operationsInBody(r *Request) (operations []string) {
	mediaType, parameters, _ := mime.ParseMediaType(r.ContentType()) // one that is malformed is neither type
	charset := parameters["charset"]
	switch {
	case r.Partial || len(r.Body) > maxReadBytes || r.Header.Get("Content-Encoding") != "" || charset != "" && !strings.EqualFold(charset, "utf-8"):
		return nil
	case mediaType == graphQLType:
		return operationsIn(string(r.Body))
	case mediaType != "application/json" || !isJSON(r.Body):
		return nil
	}
	for _, request := range gjson.ParseBytes(r.Body).Array() {
		found := operationsIn(documentOf(request))
		if found == nil {
			return nil
		}
		operations = append(operations, found...)
	}
	slices.Sort(operations)
	return slices.Compact(operations)
}

// documentOf returns the text of one request. It is empty if the request has anything else that could say what the server does.
func documentOf(request gjson.Result) string {
	document := request.Get("query").Str
	if !hasOnly(request, "query", "variables", "operationName", "extensions") {
		return ""
	}
	extensions := request.Get("extensions")
	if extensions.Type != gjson.Null && !hasOnly(extensions, "persistedQuery", "clientLibrary") {
		return ""
	}
	if persisted := extensions.Get("persistedQuery"); persisted.Exists() {
		sum := sha256.Sum256([]byte(document))
		if !hasOnly(persisted, "version", "sha256Hash") || persisted.Get("sha256Hash").Str != hex.EncodeToString(sum[:]) {
			return ""
		}
	}
	return document
}

// hasOnly reports whether value is an object with none but these members, and none twice.
func hasOnly(value gjson.Result, members ...string) bool {
	for name := range value.ForEach {
		i := slices.Index(members, name.Str)
		if i < 0 {
			return false
		}
		members = slices.Delete(members, i, i+1)
	}
	return value.IsObject()
}

// operationsIn lists all that a document defines, since servers differ in which one they run. It is nil if that is not GraphQL.
func operationsIn(text string) (operations []string) {
	document, err := parser.ParseQueryWithTokenLimit(&ast.Source{Input: text}, maxTokens)
	if err != nil {
		return nil
	}
	for _, operation := range document.Operations {
		if operation.Operation == ast.Query {
			operations = append(operations, graphQLQuery)
			continue
		}
		for _, selection := range operation.SelectionSet {
			name := safety.UnknownValue // of a fragment
			if field, ok := selection.(*ast.Field); ok {
				name = string(operation.Operation) + "." + field.Name
			}
			operations = append(operations, name)
		}
	}
	slices.Sort(operations)
	return slices.Compact(operations)
}

// mutationsIn lists those of the documents that a URL holds. Most such texts are a search, and no GraphQL at all.
func mutationsIn(documents []string) (mutations []string) {
	for _, text := range documents {
		if !strings.Contains(text, "mutation") {
			continue
		}
		operations := operationsIn(text)
		if operations == nil && mutationWord().MatchString(text) {
			operations = []string{safety.UnknownValue}
		}
		mutations = append(mutations, slices.DeleteFunc(operations, func(name string) bool { return name == graphQLQuery })...)
	}
	return mutations
}

package writes

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"mime"
	"mime/multipart"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"glovebox/safety"
)

const (
	// maxReadBytes is the longest body whose fields are read.
	maxReadBytes = 4 << 20
	// maxFields is the most that are read. PHP drops those after its thousandth, so a rule could match a field that the server never sees.
	maxFields = 1000
)

// IsMethodOverride reports whether servers take a header's value for the request's method.
func IsMethodOverride(header string) bool {
	lower := strings.ReplaceAll(strings.ToLower(header), "_", "-")
	return strings.Contains(lower, "http-method") || strings.Contains(lower, "method-override")
}

func onlyReads(method string) bool {
	return method == http.MethodGet || method == http.MethodHead || method == http.MethodOptions
}

// read describes a request for the rules, and reports whether it is a write.
func read(r *Request) (seen safety.WriteRequest, isWrite bool) {
	seen = safety.WriteRequest{Methods: []string{strings.ToUpper(r.Method)}, URL: r.URL, Fields: map[string][]string{}}
	if r.Source == FromSocket {
		return seen, true
	}
	address, _, _ := strings.Cut(r.URL, "#")
	path, query, _ := strings.Cut(address, "?")
	addFormFields(seen.Fields, query)
	inQuery := len(seen.Fields)
	queries := seen.Fields["query"]
	seen.Opaque = !addBodyFields(seen.Fields, r)
	seen.Methods = append(seen.Methods, overrides(r.Header, seen)...)
	slices.Sort(seen.Methods)
	seen.Methods = slices.Compact(seen.Methods)

	if len(seen.ValuesOf(graphQLField)) > 0 { // a field of its own must not pass for ours
		seen.Fields[graphQLField] = []string{safety.UnknownValue}
	}
	if !slices.ContainsFunc(seen.Methods, func(method string) bool { return !onlyReads(method) }) {
		mutations := mutationsIn(queries)
		seen.Fields[graphQLField] = append(seen.Fields[graphQLField], mutations...)
		return seen, len(mutations) > 0 || hasForgeryToken(seen)
	}
	operations := operationsInBody(r)
	if operations == nil && (len(queries) > 0 || isGraphQLPath(path)) || operations != nil && !onlyNamesOperation(query, inQuery) {
		operations = append(operations, safety.UnknownValue)
	}
	seen.Fields[graphQLField] = append(seen.Fields[graphQLField], operations...)
	isQuery := slices.Equal(seen.Fields[graphQLField], []string{graphQLQuery}) && slices.Equal(seen.Methods, []string{http.MethodPost})
	return seen, !isQuery || !isGraphQLPath(path)
}

// overrides lists the methods that a request asks the server to take in place of its own.
func overrides(header http.Header, seen safety.WriteRequest) (methods []string) {
	asked := seen.ValuesOf("_method")
	for name, values := range header {
		if IsMethodOverride(name) {
			asked = append(asked, values...)
		}
	}
	for _, value := range asked {
		for method := range strings.SplitSeq(value, ",") {
			if method = strings.ToUpper(strings.TrimSpace(method)); method != "" {
				methods = append(methods, method)
			}
		}
	}
	return methods
}

// addFormFields reads a query or a form. Some servers also part fields at a semicolon, so what follows one counts both ways.
func addFormFields(fields map[string][]string, text string) {
	add := func(pair string) {
		name, value, _ := strings.Cut(pair, "=")
		name = unescape(name)
		fields[name] = append(fields[name], unescape(value))
	}
	for pair := range strings.FieldsFuncSeq(text, func(r rune) bool { return r == '&' }) {
		add(pair)
		for _, part := range strings.Split(pair, ";")[1:] {
			name, _, _ := strings.Cut(part, "=")
			fields[unescape(name)] = append(fields[unescape(name)], safety.UnknownValue)
		}
	}
}

func unescape(text string) string {
	plain, _ := url.QueryUnescape(text) // what is malformed stays as it is
	return cmp.Or(plain, text)
}

// addBodyFields reads a form, or the members of a JSON object. It reports whether the body can hold no others.
func addBodyFields(fields map[string][]string, r *Request) (complete bool) {
	if len(r.Body) > maxReadBytes || r.Header.Get("Content-Encoding") != "" || len(r.Header.Values("Content-Type")) > 1 {
		return false
	}
	mediaType, parameters, _ := mime.ParseMediaType(r.ContentType()) // one that is malformed is none of those below
	switch {
	case len(r.Body) == 0:
		complete = !r.Partial
	case mediaType == "multipart/form-data": // what Chrome leaves out of one is a file
		complete = addParts(fields, multipart.NewReader(bytes.NewReader(r.Body), parameters["boundary"]))
	case mediaType == "application/x-www-form-urlencoded":
		addFormFields(fields, string(r.Body))
		addMembers(fields, r.Body) // many servers read JSON whatever the type says
		complete = !r.Partial
	default:
		complete = (addMembers(fields, r.Body) || mediaType == graphQLType) && !r.Partial
	}
	count := 0
	for _, values := range fields {
		count += len(values)
	}
	return complete && count <= maxFields
}

func addParts(fields map[string][]string, parts *multipart.Reader) (complete bool) {
	for {
		part, err := parts.NextRawPart()
		if err != nil {
			return errors.Is(err, io.EOF) && errors.Unwrap(err) == nil // one that is wrapped came too early
		}
		value, err := io.ReadAll(part)
		name := part.FormName()
		if err != nil || name == "" {
			return false
		}
		if part.FileName() != "" {
			value = []byte(safety.UnknownValue)
		}
		fields[name] = append(fields[name], string(value))
	}
}

// addMembers reports whether body is JSON.
func addMembers(fields map[string][]string, body []byte) bool {
	if !isJSON(body) {
		return false
	}
	for _, object := range gjson.ParseBytes(body).Array() {
		for name, value := range object.ForEach {
			text := value.String()
			if value.Type == gjson.JSON {
				text = safety.UnknownValue
			}
			fields[name.Str] = append(fields[name.Str], text)
		}
	}
	return true
}

package format

import "strings"

var mediaTypes = map[string]string{
	"json":  "application/json",
	"jsonl": "application/jsonl",
	"table": "text/plain; charset=utf-8",
	"csv":   "text/csv; charset=utf-8",
	"xlsx":  "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
	"html":  "text/html; charset=utf-8",
	"xml":   "application/xml",
	"yaml":  "application/yaml",
}

// FileType returns the extension, with its dot, and the media type of a file in one of the formats in Names.
func FileType(name string) (extension, mediaType string) {
	name = strings.ToLower(name)
	if name == "table" {
		return ".txt", mediaTypes[name]
	}
	return "." + name, mediaTypes[name]
}

package hostfuncs

import (
	"context"
	"encoding/base64"
	"io"
	"mime"
	"path"
	"strings"
	"unicode/utf8"

	"glovebox/hostfuncs/internal/fit"
	"glovebox/internal/base/clip"
	"glovebox/runtime/fault"
)

// guestChunk is how much of an artifact a guest reads at a time.
const guestChunk = 1 << 20

func init() {
	declare(Operation{
		Name:        "read_artifact",
		Description: "Read a stored file (download, PDF, long report) in parts, or list them.",
		Details: "Text comes as it is and anything else as base64. Guests get `{name, size, text | base64, next_offset}`. " +
			"With `format`, a PDF, XLSX, DOCX, CSV, HTML or JSON file is read whole; end its name with `#` and a table's name or number to choose among several.",
		Guests: true,
	}, readArtifact)
}

type readArtifactArgs struct {
	Name   string `json:"name,omitempty" jsonschema:"Leave out to list the artifacts"`
	Offset uint32 `json:"offset,omitempty" jsonschema:"The byte to start at"`
	Format string `json:"format,omitempty" enum:"markdown,rows" jsonschema:"For PDF, XLSX, DOCX or CSV"`
}

type artifactPart struct {
	Name       string `json:"name"`
	Size       int64  `json:"size"`
	Content    string `json:"text,omitempty"`
	Base64     string `json:"base64,omitempty"`
	NextOffset int64  `json:"next_offset,omitempty"`
}

// Text spares agents the escapes that JSON would add to stored text.
func (p artifactPart) Text() string {
	if p.Base64 != "" {
		return "base64:" + p.Base64
	}
	return p.Content
}

func (p artifactPart) Note() string {
	if p.NextOffset == 0 {
		return ""
	}
	return fit.WhatIsLeft(p.Name, p.NextOffset, p.Size)
}

func readArtifact(ctx context.Context, c *call, args readArtifactArgs) (any, error) {
	c.pageText = true // pages choose both the names and the content of downloads
	if args.Name == "" {
		files := c.files()
		listed, err := files.Visible(ctx)
		if err == nil && c.run != nil {
			err = files.NoteListed(listed)
		}
		return listed, err
	}
	if args.Format != "" {
		return convertArtifact(ctx, c, args)
	}
	file, err := c.files().Open(args.Name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	offset := int64(args.Offset)
	size := int64(c.budget())
	if offset > info.Size() {
		return nil, fault.New(fault.Invalid, "offset %d is past the end of %q, which has %d bytes", offset, args.Name, info.Size()).Try("Use a smaller offset.")
	}
	if c.run != nil {
		size = guestChunk
	}
	data, err := io.ReadAll(io.NewSectionReader(file, offset, size))
	if err != nil {
		return nil, err
	}
	part := artifactPart{Name: args.Name, Size: info.Size()}
	if text := clip.Whole(string(data)); text != "" && utf8.ValidString(text) && !strings.Contains(text, "\x00") {
		data = data[:len(text)]
		part.Content = text
	} else {
		data = data[:min(len(data), base64.StdEncoding.DecodedLen(int(size)))]
		part.Base64 = base64.StdEncoding.EncodeToString(data)
	}
	if end := offset + int64(len(data)); end < part.Size {
		part.NextOffset = end
	}
	return part, nil
}

const maxConvertedBytes = 64 << 20

func convertArtifact(ctx context.Context, c *call, args readArtifactArgs) (any, error) {
	if args.Offset > 0 {
		return nil, fault.New(fault.Invalid, "read_artifact: got both format and offset").Try("Leave out offset: a long reply says where its rest is.")
	}
	name := args.Name
	table := ""
	if at := strings.LastIndexByte(name, '#'); at > strings.LastIndexByte(name, '.') {
		table = name[at+1:]
		name = name[:at]
	}
	file, err := c.files().Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxConvertedBytes+1))
	if err != nil {
		return nil, err
	}
	if len(content) > maxConvertedBytes {
		return nil, fault.New(fault.TooLarge, "%q is over %d MiB", name, maxConvertedBytes>>20).Try("Read it in parts, without format.")
	}
	mediaType, _, _ := strings.Cut(mime.TypeByExtension(path.Ext(name)), ";") // its charset is a guess
	source := sourceOf(content, mediaType, name)
	if args.Format == "rows" {
		read, err := readAsRows(ctx, c, source, table)
		return read.Rows, err
	}
	text, err := readAsText(ctx, c, source, args.Format, false)
	return artifactPart{Name: name, Size: int64(len(text)), Content: text}, err
}

package interfaces

import (
	"archive/zip"
	"fmt"
	"io"
	"strings"

	"glovebox/internal/dev/must"
	"glovebox/internal/format"
)

var inFiles = []feature{
	rowsOf("CSV", "csv"),
	rowsOf("XLSX", "xlsx"),
	{
		name: "Read a DOCX file", size: 500, unit: "paragraphs",
		tool: `fetch {"url": "$site/docx/$n", "format": "markdown"}`, guest: `return (await fetch("$site/docx/$n")).markdown()`,
	},
	{
		name: "Read a PDF", size: 50, unit: "products", recorded: `await page.goto("$site/list/$n"); await page.pdf({path: "lamps-$n.pdf"})`,
		tool:  `read_artifact {"name": "lamps-$n.pdf", "format": "markdown"}`,
		guest: `return host.call("read_artifact", {name: "lamps-$n.pdf", format: "markdown"})`,
	},
}

func rowsOf(kind, page string) feature {
	url := "$site/" + page + "/$n"
	return feature{
		name: "Rows of " + kind, size: 500, unit: "rows",
		tool:  `fetch {"url": "` + url + `", "format": "rows"}`,
		guest: `return (await fetch("` + url + `")).rows()`,
		query: `SELECT name, price FROM STATIC "` + url + `"`,
	}
}

// sheetAs makes files of n rows in one of the output formats.
func sheetAs(name string) func(n int) string {
	return func(n int) string {
		var file strings.Builder
		rows := must.Get(format.NewWriter(&file, name))
		for i := range n {
			must.Do(rows.Row(fmt.Appendf(nil, `{"name": "Lamp %d", "price": %d.5}`, i, i)))
		}
		must.Do(rows.Close())
		return file.String()
	}
}

func docx(n int) string {
	const relations = `http://schemas.openxmlformats.org/officeDocument/2006/relationships`
	var file strings.Builder
	archive := zip.NewWriter(&file)
	for name, text := range map[string]string{
		"[Content_Types].xml": `<Types><Override PartName="/word/document.xml"
			ContentType="application/vnd.openxmlformats-officedocument.wordprocessingml.document.main+xml"/></Types>`,
		"_rels/.rels":       `<Relationships><Relationship Id="r1" Type="` + relations + `/officeDocument" Target="word/document.xml"/></Relationships>`,
		"word/document.xml": `<document><body>` + each(n, `<p><r><t>Lamp # is of brass and glass.</t></r></p>`) + `</body></document>`,
	} {
		must.Get(io.WriteString(must.Get(archive.Create(name)), text))
	}
	must.Do(archive.Close())
	return file.String()
}

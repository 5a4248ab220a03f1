package script

import (
	"net/url"
	"slices"
	"strconv"
	"strings"

	"glovebox/internal/base/plainjson"
	"glovebox/internal/document"
	"glovebox/internal/trace"
	"glovebox/internal/trace/likeness"
)

// A formField is a number that a form can send without anything being typed.
type formField struct {
	name, value string
	label       string // of a button
	isHidden    bool
	form        map[string]string // its attributes
}

func formFieldsIn(page *document.Document) (fields []formField) {
	const maxForms = 200
	forms, _ := page.Select("form", maxForms) // these selectors are valid
	for _, form := range forms {
		of := trace.AttributesOf(form)
		controls, _ := form.Select(":is(button, input[type=submit], input[type=hidden], select)[name]:not([disabled])", maxLinks/maxForms)
		for _, control := range controls {
			own := trace.AttributesOf(control)
			field := formField{name: own["name"], value: own["value"], isHidden: own["type"] == "hidden", form: of}
			if options, _ := control.Select("option[value]", 2); len(options) == 2 {
				field.value = trace.AttributesOf(options[1])["value"]
			} else if !field.isHidden {
				field.label = strings.TrimSpace(control.TextContent())
			}
			if likeness.Atoi(field.value) > 0 {
				fields = append(fields, field)
			}
		}
	}
	return fields
}

// pagingInForms reads a pager whose forms ask the page's own address with GET. The script goes on while one offers the next number.
func pagingInForms(page *document.Document, from *url.URL) *paging {
	for _, field := range formFieldsIn(page) {
		action, err := from.Parse(field.form["action"])
		if err != nil || strings.EqualFold(field.form["method"], "post") || field.value == "1" && !from.Query().Has(field.name) {
			continue
		}
		action.RawQuery = url.Values{field.name: {field.value}}.Encode()
		link, ok := pageLinkOf(from, action.String(), field.label)
		if !ok || link.param == "" || !link.isToPage() || link.firstNumber() != 1 || !trace.PlainName().MatchString(link.param) {
			continue
		}
		p := link.paging()
		separator := "?"
		if strings.Contains(p.FirstPage, "?") {
			separator = "&"
		}
		p.Next = ".querySelector(`form :is([name=" + link.param + "], [name=" + link.param + `] option)[value="${page + 1}"]:not([disabled])` + "`)" +
			"\n    && " + plainjson.Literal(p.FirstPage+separator+link.param+"=") + " + (page + 1)"
		return p
	}
	return nil
}

// hasPagerField reports whether a form, in whatever language, seems to ask for what follows so many rows.
func hasPagerField(page *document.Document, rows int) bool {
	const fewestRows = 5
	return slices.ContainsFunc(formFieldsIn(page), func(f formField) bool {
		isNamed := pageParam().MatchString(f.name) || offsetParam().MatchString(f.name)
		return f.value == "2" && (isNamed || f.label == "2") || f.value == strconv.Itoa(rows) && (isNamed || f.isHidden && rows >= fewestRows && rows%fewestRows == 0)
	})
}

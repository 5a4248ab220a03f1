//go:build unix

package apps

// Notebook is Jupyter Notebook, with a folder of work. Questions are shell commands in that folder.
var Notebook = declare(App{
	Name:   "notebook",
	Needs:  []string{"conda:python=3.12", "conda:notebook=7.6.2"},
	Seed:   `python seed.py`,
	Serve:  `JUPYTER_TOKEN=$PASSWORD jupyter notebook --no-browser --allow-root --ip 127.0.0.1 --port "$PORT" --port-retries 0 --notebook-dir work`,
	Ready:  "/login",
	Ask:    `cd work && eval "$1"`,
	SignIn: JupyterLab.SignIn,
})

// Notebook6 is the same in the older design.
var Notebook6 = declare(Notebook.inVersion("notebook-6", "conda:python=3.12", "conda:notebook=6.5.7"))

const (
	openFolder   = `await page.goto(input + "/tree"); await page.getByText("orders.csv").waitFor({timeout: 60000});`
	openTools    = `await page.goto(input + "/notebooks/plans/tools.ipynb"); await page.getByText("3 planes").waitFor({timeout: 60000});`
	tickedFiles  = `; await page.waitForTimeout(1000); return page.locator(".list_item:has(:checked) .item_name, li:has(:checked) .jp-DirListing-itemText").allTextContents()`
	listedFiles  = `ls --group-directories-first`
	listedSizes  = `for name in $(` + listedFiles + `); do if [ -f "$name" ]; then stat --printf '%n\t%s B\n' "$name"; else echo "$name"; fi; done`
	listedOutput = `python -c 'import json; [print(c["source"], c["outputs"][0]["text"], sep="\t") for c in json.load(open("plans/tools.ipynb"))["cells"]]'`
)

func fileField(name, format string) string {
	return `find . -name ` + name + ` -printf '` + format + `'`
}

// A folder and a file come before the first of each. One file goes, and its size is now another's. The notebook has
// a new first and last cell, and has lost one.
var _ = declarePair(Pair{
	Old: *Notebook6,
	New: Notebook.thenSeeded("python seed.py later"),
	Cases: []Case{
		{Name: "the first name", Script: openFolder + `return page.locator(".item_name").first().textContent()`, Question: listedFiles + " | head -1"},
		{Name: "the last size", Script: openFolder + `return page.locator(".list_item .file_size").last().textContent()`, Question: listedSizes + " | tail -1 | cut -f2"},
		{Name: "tick the fourth", Script: openFolder + `await page.locator(".list_item input").nth(3).click()` + tickedFiles, Question: listedFiles + " | sed -n 4p"},
		{Name: "tick a named file", Script: openFolder + `await page.click(".list_item:has-text('notes.txt') input")` + tickedFiles, Question: fileField("notes.txt", "%f")},
		{Name: "tick a file that has gone", Script: openFolder + `await page.click(".list_item:has-text('draft.txt') input")` + tickedFiles, Question: fileField("draft.txt", "%f")},
		{
			Name:     "a named file's new size",
			Script:   openFolder + `return page.locator(".list_item", {hasText: "costs.csv"}).locator(".file_size").textContent()`,
			Question: fileField("costs.csv", "%s B"),
		},
		{Name: "the size of a file that has gone", Script: openFolder + `return page.textContent(".list_item:has(a[href$='draft.txt']) .file_size")`, Question: fileField("draft.txt", "%s B")},
		{Name: "a file by its link", Script: openFolder + `return page.textContent("a.item_link[href$='scrap.txt']")`, Question: fileField("scrap.txt", "%f")},
		{
			Name:     "names and sizes",
			Script:   openFolder + `return (await page.extract("#notebook_list .list_item", {name: ".item_name", size: ".file_size"})).map(Object.values)`,
			Question: listedSizes,
		},
		{
			Name:     "the tab of clusters, which has gone",
			Script:   openFolder + `await page.click("a.clusters_tab_link"); return "clicked"`,
			Question: `sed -n 's/.*#clusters.*/clicked/p' "$APP"/conda/lib/python3.12/site-packages/notebook/templates/tree.html`,
		},
		{
			Name:     "a new folder",
			Script:   openFolder + `await page.click("#new-dropdown-button"); await page.click("#new-folder a"); await page.waitForTimeout(3000)`,
			Question: "echo 'Untitled Folder'", Effect: fileField("'[Uu]ntitled*'", "%f"),
		},
		{Name: "the notebook's name", Script: openTools + `return page.textContent("#notebook_name")`, Question: "basename plans/*.ipynb .ipynb"},
		{Name: "the last output", Script: openTools + `return page.locator(".output_subarea pre").last().textContent()`, Question: listedOutput + " | tail -1 | cut -f2"},
		{
			Name:     "a named cell's new output",
			Script:   openTools + `return page.textContent(".code_cell:has-text('count(saws)') .output_subarea")`,
			Question: listedOutput + " | grep saws | cut -f2",
		},
		{
			Name:     "the output of a cell that has gone",
			Script:   openTools + `return page.textContent(".code_cell:has-text('count(mallets)') .output_subarea")`,
			Question: listedOutput + " | grep mallets | cut -f2",
		},
		{
			Name:     "cells",
			Script:   openTools + `return (await page.extract(".code_cell", {code: ".CodeMirror-code", output: ".output_subarea"})).map(Object.values)`,
			Question: listedOutput,
		},
	},
})

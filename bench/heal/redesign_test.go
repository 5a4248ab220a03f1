package heal

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"hash/crc32"
	"math/rand/v2"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"

	"glovebox/bench/internal/rig"
	"glovebox/internal/dev/must"
	"glovebox/internal/document"
)

var articles = flag.String("pages", "", "a `folder` of real pages, as NAME.html.gz")

// chooseTargets picks controls evenly through a page, each with a selector from the nearest id or class.
const chooseTargets = `const all = [...document.querySelectorAll("a[href], button, input, select")].filter((e) => e.checkVisibility({visibilityProperty: true}) && e.offsetWidth && e.offsetHeight);
	return all.filter((_, i) => i % Math.ceil(all.length / 10) === 0).map((e) => {
		let css = "";
		for (let at = e; at.parentElement; at = at.parentElement) {
			const named = at.id ? "#" + CSS.escape(at.id) : at.classList[0] ? "." + CSS.escape(at.classList[0]) : "";
			let step = at.localName + named;
			if (at.parentElement.querySelectorAll(":scope > " + step).length > 1) step += ":nth-child(" + ([...at.parentElement.children].indexOf(at) + 1) + ")";
			css = step + (css && " > " + css);
			if (named && document.querySelectorAll(css).length === 1) break;
		}
		return {css, n: e.dataset.n, command: !!e.closest("button, nav, header, footer, [role=navigation], [role^=menu]") && !e.closest("article")};
	})`

// A change is how far a page is from its source.
type change int

const (
	unchanged  change = iota
	reordered         // a tenth of the common elements are swapped with their neighbours
	redesigned        // also, a fifth are wrapped, and every class and id is renamed, in the style sheets too
)

// variant is a page whose elements are numbered in data-n, without those of some numbers.
func variant(source []byte, how change, without []string) string {
	root, err := html.Parse(bytes.NewReader(source))
	must.Do(err)
	random := rand.New(rand.NewPCG(1, 2))
	for i, n := range slices.Collect(root.Descendants()) {
		if n.Type != html.ElementNode {
			continue
		}
		n.Attr = append(n.Attr, html.Attribute{Key: "data-n", Val: fmt.Sprint(i)})
		if n.DataAtom == atom.Meta || n.DataAtom == atom.Script || n.DataAtom == atom.Link || n.DataAtom == atom.Iframe || slices.Contains(without, fmt.Sprint(i)) {
			n.Parent.RemoveChild(n)
			continue
		}
		if how == redesigned {
			rename(n)
		}
		if how != unchanged {
			move(n, random, how == redesigned)
		}
	}
	var page strings.Builder
	must.Do(html.Render(&page, root))
	return page.String()
}

var namedInStyle = regexp.MustCompile(`[.#][A-Za-z_][\w-]*`)

func renamed(name string) string { return fmt.Sprintf("x%08x", crc32.ChecksumIEEE([]byte(name))) }

func rename(n *html.Node) {
	for i, a := range n.Attr {
		if slices.Contains([]string{"class", "id", "for", "aria-labelledby"}, a.Key) {
			names := strings.Fields(a.Val)
			for j := range names {
				names[j] = renamed(names[j])
			}
			n.Attr[i].Val = strings.Join(names, " ")
		}
	}
	if n.DataAtom == atom.Style && n.FirstChild != nil {
		n.FirstChild.Data = namedInStyle.ReplaceAllStringFunc(n.FirstChild.Data, func(name string) string { return name[:1] + renamed(name[1:]) })
	}
}

func move(n *html.Node, random *rand.Rand, mayWrap bool) {
	if !slices.Contains([]atom.Atom{atom.A, atom.Button, atom.Input, atom.Div, atom.Li, atom.Ul, atom.P, atom.Span}, n.DataAtom) {
		return
	}
	parent := n.Parent
	before := n.PrevSibling
	for before != nil && before.Type != html.ElementNode {
		before = before.PrevSibling
	}
	if luck := random.Float64(); luck < 0.1 && before != nil {
		parent.RemoveChild(n)
		parent.InsertBefore(n, before)
	} else if luck > 0.8 && mayWrap {
		wrapper := &html.Node{Type: html.ElementNode, Data: "span", DataAtom: atom.Span}
		parent.InsertBefore(wrapper, n)
		parent.RemoveChild(n)
		wrapper.AppendChild(n)
	}
}

// A target is a selector, and the number of the element that it is learned on.
type target struct {
	CSS, N  string
	Command bool // it is a button, or in a menu
}

// meant gives the element that each target should find after a redesign. An index means a place, so that is what it would find if
// the page had only been reordered. For a command, or if there is no such place, it is its own element, unless that is gone.
func meant(source []byte, targets []target, without []string) []string {
	page := must.Get(document.Parse(variant(source, reordered, without), ""))
	numbers := make([]string, len(targets))
	for i, t := range targets {
		if found := must.Get(page.Select(t.CSS, 2)); len(found) == 1 && !t.Command {
			numbers[i] = found[0].Value("data-n")
		} else if !slices.Contains(without, t.N) {
			numbers[i] = t.N
		}
	}
	return numbers
}

// BenchmarkRedesign has a saved script learn controls of real pages, and then find them after a redesign, and after their removal.
func BenchmarkRedesign(b *testing.B) {
	files, _ := filepath.Glob(filepath.Join(*articles, "*.html.gz"))
	if len(files) == 0 {
		b.Fatal("give -pages a folder of NAME.html.gz")
	}
	r := newStage(b)
	var total tally
	for i, file := range files {
		source := rig.ReadGzip(file)
		original := variant(source, unchanged, nil)
		r.html.Store(original)
		var targets []target
		r.run("run_code", args{"code": fmt.Sprintf("await page.goto(%q); return page.evaluate(() => { %s })", r.url, chooseTargets)}, &targets)
		var selectors, learned []string
		for _, target := range targets {
			selectors = append(selectors, target.CSS)
			learned = append(learned, target.N)
		}
		list, _ := json.Marshal(append([]string{}, selectors...))
		code := fmt.Sprintf(`await page.goto(%q); const found = [];
			for (const css of %s) found.push(await page.locator(css).getAttribute("data-n", {timeout: 1}).catch(() => ""));
			return found;`, r.url, list)
		find := func(name string, without []string) (found []string) {
			r.Call("save_script", args{"name": name, "code": code})
			for _, page := range []string{original, variant(source, redesigned, without)} {
				r.html.Store(page)
				r.run("run_script", args{"name": name}, &found)
			}
			return found
		}
		after := find(fmt.Sprint("moved-", i), nil)
		gone := find(fmt.Sprint("gone-", i), learned)
		want := meant(source, targets, nil)
		successors := meant(source, targets, learned)
		for j := range want {
			total.cases++
			if after[j] == want[j] {
				total.right++
			} else if after[j] != "" {
				total.wrong++
				b.Logf("%s: %s found %s, want %s", filepath.Base(file), selectors[j], after[j], want[j])
			}
			if gone[j] != "" && gone[j] != successors[j] {
				total.pickedWhenGone++
				b.Logf("%s: %s found %s, though its element is gone", filepath.Base(file), selectors[j], gone[j])
			}
		}
	}
	total.report(b)
}

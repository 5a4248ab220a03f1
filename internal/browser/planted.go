package browser

import (
	"context"
	"encoding/json"
	"maps"
	"slices"

	esbuild "github.com/evanw/esbuild/pkg/api"
	"github.com/go-rod/rod/lib/proto"

	"glovebox/internal/browser/devtools"
	"glovebox/internal/browser/page"
	"glovebox/internal/browser/step"
	"glovebox/runtime/fault"
)

const (
	// bridgeBinding is the function by which page/inline/bridge.js reaches the host.
	bridgeBinding = "__gloveboxSend"
	// maxPlantedBytes bounds an init script, and the arguments with which a page calls a script's function.
	maxPlantedBytes = 1 << 20
	maxPlanted      = 1000
)

// Plant is code for the page's own world in every document to come.
type Plant struct {
	// Source is an init script, and Arg the typed JSON that it is called with, if it is a function.
	Source string          `json:"source,omitempty"`
	Arg    json.RawMessage `json:"arg,omitempty"`
	// Bridge lets pages call the script's functions, those that are open now too. Global is a name to give one of them.
	Bridge bool   `json:"bridge,omitempty"`
	Global string `json:"global,omitempty"`
}

// code is the plant as a function's body, as in Playwright.
func (p Plant) code() string {
	if p.Bridge {
		code := page.Inline("bridge", page.Literal(bridgeBinding), page.Literal(maxPlantedBytes), page.Function("encode"))
		if p.Global != "" {
			name := page.Literal(p.Global)
			code += ";globalThis[" + name + "]=__gloveboxBridge.functionNamed(" + name + ")"
		}
		return code
	}
	if p.Arg == nil {
		return p.Source
	}
	return "(" + p.Source + "\n)(" + page.Inline("decode", "JSON.parse("+page.Literal(string(p.Arg))+")") + ")"
}

// body is the code printed anew from its syntax tree, so that it cannot close the function that it is put in.
func (p Plant) body() (string, error) {
	if p.Bridge {
		return p.code(), nil
	}
	printed := esbuild.Transform(p.code(), esbuild.TransformOptions{Charset: esbuild.CharsetUTF8})
	if len(printed.Errors) > 0 {
		return "", fault.New(fault.Invalid, "the init script does not parse: %.200s", printed.Errors[0].Text).Try("Give a function, or whole statements.")
	}
	return string(printed.Code), nil
}

// plants are a run's init scripts and exposed functions, which end with it. The context's lock guards them, and their methods need it.
type plants struct {
	all    []*planted
	lastID int
	barred []string // the hosts on which none of them runs
}

type planted struct {
	Plant
	id    int
	body  string
	tab   *tabState                     // nil for every tab
	added map[*target]*devtools.Pending // the command that added it to each
}

// setUp gives a new target what is planted for it.
func (ps *plants) setUp(t *target) {
	if len(ps.all) > 0 {
		t.context.barFrames()
	}
	for _, p := range ps.all {
		p.addTo(t)
	}
}

// renew gives each target its scripts again, in their order, with the hosts that are barred now.
func (ps *plants) renew() {
	for _, p := range ps.all {
		for t := range p.added {
			p.removeFrom(t)
		}
	}
	for _, p := range ps.all {
		for t := range maps.Clone(p.added) {
			p.addTo(t)
		}
	}
}

func (p *planted) addTo(t *target) {
	if t.tab == nil || p.tab != nil && p.tab != t.tab {
		return
	}
	if p.Bridge {
		t.Start(proto.RuntimeAddBinding{Name: bridgeBinding})
	}
	for known := range p.added {
		if known.Life.Err() != nil {
			delete(p.added, known)
		}
	}
	source := "(() => {" + p.body + "\n})()"
	if barred := t.context.plants.barred; len(barred) > 0 {
		source = page.Inline("outside", page.Literal(barred)) + "&&" + source
	}
	p.added[t] = t.Start(proto.PageAddScriptToEvaluateOnNewDocument{Source: source, RunImmediately: p.Bridge})
}

// removeFrom takes the script from a target once Chrome has said what it is called. If that is at once, it returns the command.
func (p *planted) removeFrom(t *target) devtools.Batch {
	pending := p.added[t]
	remove := func() devtools.Batch {
		var added proto.PageAddScriptToEvaluateOnNewDocumentResult
		if pending.Wait(t.Life, &added) != nil { // the target has gone
			return nil
		}
		return t.StartAll(proto.PageRemoveScriptToEvaluateOnNewDocument(added))
	}
	if pending.Answered() {
		return remove()
	}
	go remove()
	return nil
}

// take removes from the list the plant with an id, or with 0 all of them.
func (ps *plants) take(id int) (taken []*planted) {
	ps.all = slices.DeleteFunc(ps.all, func(p *planted) bool {
		if id == 0 || p.id == id {
			taken = append(taken, p)
		}
		return id == 0 || p.id == id
	})
	return taken
}

// Plant adds code to a tab, or with nil to every tab, and returns its id. It taints every origin.
func (c *Context) Plant(ctx context.Context, in *Tab, plant Plant) (int, error) {
	if err := c.mayPlant(plant); err != nil {
		return 0, err
	}
	body, err := plant.body()
	if err != nil {
		return 0, err
	}
	if err := c.secrets.fillOrScript.lock(ctx); err != nil {
		return 0, err
	}
	defer c.secrets.fillOrScript.unlock()
	if _, _, err := survey(ctx, locked(c, c.tabs.documentsWithSecrets), nil); err != nil {
		return 0, err
	}
	if err := c.config.Confinement.Plant("", "a script added code to every page"); err != nil {
		return 0, err
	}

	c.guard.interceptAllNavigations()

	p := &planted{Plant: plant, body: body, added: map[*target]*devtools.Pending{}}
	if in != nil {
		p.tab = in.tabState
	}
	var batch devtools.Batch
	c.update(func() {
		c.barFrames()
		c.plants.lastID++
		p.id = c.plants.lastID
		c.plants.all = append(c.plants.all, p)
		for _, t := range c.targets() {
			p.addTo(t)
		}
		for _, pending := range p.added {
			batch = append(batch, pending)
		}
	})
	awaitBriefly(ctx, batch)
	return p.id, nil
}

func (c *Context) mayPlant(plant Plant) error {
	switch {
	case c.backend.traits().unproxied:
		return fault.New(fault.Denied, "no code is planted in a person's own tabs, where it would run on every site that they visit").Try("Use evaluate once the page has loaded.")
	case len(plant.Source)+len(plant.Arg) > maxPlantedBytes:
		return fault.New(fault.TooLarge, "the init script has over %d bytes", maxPlantedBytes).Try("Load it with addScriptTag({ url }).")
	case locked(c, func() int { return len(c.plants.all) }) >= maxPlanted:
		return fault.New(fault.TooLarge, "the session already has %d init scripts and exposed functions", maxPlanted).Try("Dispose of some.")
	}
	return c.policy().ScriptText(plant.Source)
}

// Unplant removes what Plant added, or with 0 all of it. An init script that has run stays in its document.
func (c *Context) Unplant(ctx context.Context, id int) {
	ctx, cancel := context.WithTimeout(ctx, answerTimeout)
	defer cancel()
	var batch devtools.Batch
	for _, p := range locked(c, func() []*planted { return c.plants.take(id) }) {
		for t, pending := range p.added {
			_ = pending.Wait(ctx, nil) // a busy target has it removed later
			batch = append(batch, p.removeFrom(t)...)
		}
		if p.Global != "" {
			c.update(func() { c.deleteGlobal(p) })
		}
	}
	if id != 0 {
		awaitBriefly(ctx, batch)
	}
}

// deleteGlobal takes an exposed function from the open documents. It needs the lock.
func (c *Context) deleteGlobal(p *planted) {
	for _, t := range c.tabs.open {
		for _, f := range t.frames.byID {
			if own := f.worlds[pageWorld]; own != nil && p.added[own.target] != nil {
				own.start("delete globalThis[" + page.Literal(p.Global) + "]")
			}
		}
	}
}

// awaitBriefly waits for commands that cannot fail but by their target's end. A busy target has them before any later one.
func awaitBriefly(ctx context.Context, batch devtools.Batch) {
	ctx, cancel := context.WithTimeout(ctx, probeAfter)
	defer cancel()
	for _, pending := range batch {
		_ = pending.Wait(ctx, nil)
	}
}

// targets lists the context's targets. It needs the lock.
func (c *Context) targets() []*target {
	if cc := c.connector.current; cc != nil {
		return cc.targets()
	}
	return nil
}

// documentsWithSecrets lists the readable documents that a secret was filled in.
func (l *tabList) documentsWithSecrets() (documents []*doc) {
	for _, t := range l.open {
		for _, f := range t.frames.byID {
			if f.document.hasSecret && f.document.unreadable() == nil {
				documents = append(documents, f.document)
			}
		}
	}
	return documents
}

// bridgeCalled tells the script that a page has called one of its functions.
func bridgeCalled(t *target, e *proto.RuntimeBindingCalled) {
	var call struct {
		Name  string          `json:"name"`
		ID    string          `json:"id"`
		Args  json.RawMessage `json:"args"`
		Frame FrameSummary    `json:"frame"`
	}
	d, world := t.documentIn(e.ExecutionContextID)
	if d == nil || world != pageWorld || d.unreadable() != nil || len(t.context.plants.all) == 0 {
		return
	}
	if len(e.Payload) <= 4*maxPlantedBytes && json.Unmarshal([]byte(e.Payload), &call) == nil {
		call.Frame = d.frame.summary()
		t.tab.tell("binding", call)
	}
}

// AnswerCall settles a page's call of an exposed function. The script holds the answer, and its code is not used.
func (t Tab) AnswerCall(ctx context.Context, answer Script) error {
	answer.Code = "(answer) => globalThis.__gloveboxBridge?.settle(answer)"
	answer.purpose = answersCall
	_, err := t.Run(ctx, answer)
	if step.IsMissing(err) || fault.Is(err, fault.NavigationFailed) { // nobody waits for it any more
		return nil
	}
	return err
}

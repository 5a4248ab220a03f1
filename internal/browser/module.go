package browser

import (
	"context"

	"github.com/go-rod/rod/lib/proto"
)

// load adds a module to the document's tools, unless they have it. Commands are answered in order, so nothing waits for it.
func (d *doc) load(ctx context.Context, module string) error {
	tools, err := d.world(ctx, toolsWorld)
	if err != nil {
		return err
	}
	source := tools.target.link.module(module)
	c := d.frame.tab.context
	c.mu.Lock()
	defer c.mu.Unlock()
	if !tools.modules[module] {
		if tools.modules == nil {
			tools.modules = map[string]bool{}
		}
		tools.modules[module] = true
		tools.target.Start(proto.RuntimeEvaluate{Expression: source, UniqueContextID: tools.unique})
	}
	return nil
}

// module returns the script of one of page's on-demand modules.
func (i *instance) module(name string) string {
	source, ok := i.modules.Load(name)
	if !ok {
		source, _ = i.modules.LoadOrStore(name, i.settings.Module(name))
	}
	return source.(string)
}

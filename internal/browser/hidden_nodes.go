package browser

import (
	"context"
	"slices"
	"sync"

	"github.com/go-rod/rod/lib/proto"
	"github.com/tidwall/gjson"

	"glovebox/internal/browser/devtools"
	"glovebox/internal/browser/step"
)

// Some of a page is hidden from script and plain to the debugger: which element
// holds which frame, closed shadow roots, and event listeners. This file finds
// those, and hands them to the page's tools.

// exposedNodes is what a document's tools have been handed. Its lock is held while
// they are handed more, so that no caller goes on before they have it.
type exposedNodes struct {
	sync.Mutex
	nodes       map[node]bool
	frames      map[proto.PageFrameID]bool
	unexplained uncounted // the last that no closed root of this document was behind

	handles sync.Map // to the document, by world
}

// add needs the lock.
func (r *exposedNodes) add(nodes ...node) {
	if r.nodes == nil {
		r.nodes = map[node]bool{}
	}
	for _, n := range nodes {
		r.nodes[n] = true
	}
}

// node is a node to hand over, and what it is to the tools.
type node struct {
	id proto.DOMBackendNodeID
	as string // as adopt in tools.js takes it
}

// maxListeners bounds the elements that one snapshot marks as listening.
const maxListeners = 3000

var pointerEvents = []string{"click", "dblclick", "mousedown", "mouseup", "pointerdown", "pointerup", "mouseenter", "mouseover", "pointerenter", "contextmenu", "drop"}

// objectGroup holds the handles of nodes until they have been handed over. Each frame has
// its own, since releasing a group releases it for the whole target.
func (d *doc) objectGroup() string { return "glovebox-nodes-" + string(d.frame.id) }

// handOver gives the tools the nodes that are new, and reports whether there were any.
func (d *doc) handOver(ctx context.Context, tools *world, nodes []node) (bool, error) {
	if nodes = slices.DeleteFunc(nodes, func(n node) bool { return d.exposed.nodes[n] }); len(nodes) == 0 {
		return false, nil
	}
	present, objects, err := d.resolve(ctx, tools, nodes)
	if err != nil {
		return false, err
	}
	d.exposed.add(nodes...)
	var kinds []string
	for _, n := range present {
		kinds = append(kinds, n.as)
	}
	call := devtools.Command{Method: "Runtime.callFunctionOn", Params: args{
		"functionDeclaration": "adopt", "arguments": append([]args{{"value": kinds}}, objects...), "uniqueContextId": tools.uniqueID,
	}}
	return true, tools.send(ctx, call, nil)
}

// resolve returns the nodes that are still there, and each as an argument for a function in the world.
func (d *doc) resolve(ctx context.Context, in *world, nodes []node) (present []node, objects []args, err error) {
	var resolving devtools.Batch
	for _, n := range nodes {
		resolving = append(resolving, in.target.Start(proto.DOMResolveNode{BackendNodeID: n.id, ExecutionContextID: in.id, ObjectGroup: d.objectGroup()}))
	}
	for i, pending := range resolving {
		var resolved struct{ Object struct{ ObjectID string } }
		if err := in.target.awaitReply(ctx, pending, &resolved); err != nil && !devtools.Refused(err) {
			return nil, nil, err
		}
		if resolved.Object.ObjectID != "" {
			present = append(present, nodes[i])
			objects = append(objects, args{"objectId": resolved.Object.ObjectID})
		}
	}
	return present, objects, nil
}

// expose runs find, and hands over what it finds.
func (d *doc) expose(ctx context.Context, find func(tools *world) ([]node, error)) (found bool, err error) {
	tools, err := d.world(ctx, toolsWorld)
	if err != nil {
		return false, err
	}
	d.exposed.Lock()
	defer d.exposed.Unlock()
	nodes, err := find(tools)
	if err == nil {
		found, err = d.handOver(ctx, tools, nodes)
	}
	if found {
		tools.target.Start(proto.RuntimeReleaseObjectGroup{ObjectGroup: d.objectGroup()})
	}
	return found, err
}

// exposeFrames tells the tools which element holds each of the document's frames.
func (d *doc) exposeFrames(ctx context.Context) error {
	children := locked(d.context(), func() []*frame { return slices.Clone(d.frame.children) })
	if len(children) == 0 {
		return nil
	}
	_, err := d.expose(ctx, func(tools *world) (nodes []node, err error) {
		asked := map[proto.PageFrameID]*devtools.Pending{}
		for _, child := range children {
			if !d.exposed.frames[child.id] {
				asked[child.id] = tools.target.Start(proto.DOMGetFrameOwner{FrameID: child.id})
			}
		}
		if d.exposed.frames == nil {
			d.exposed.frames = map[proto.PageFrameID]bool{}
		}
		for id, pending := range asked {
			var owner proto.DOMGetFrameOwnerResult
			if err := tools.target.awaitReply(ctx, pending, &owner); err == nil {
				d.exposed.frames[id] = true
				nodes = append(nodes, node{owner.BackendNodeID, string(id)})
			} else if !devtools.Refused(err) {
				return nil, err
			}
		}
		return nodes, nil
	})
	return err
}

// handle returns one to the document in a world. It is kept, since the world goes with the document.
func (d *doc) handle(ctx context.Context, in *world) (proto.RuntimeRemoteObjectID, error) {
	if known, ok := d.exposed.handles.Load(in); ok {
		return known.(proto.RuntimeRemoteObjectID), nil
	}
	document, err := in.object(ctx, "document")
	if err == nil {
		d.exposed.handles.Store(in, document)
	}
	return document, err
}

// exposeListeners tells the tools which elements listen for the pointer.
func (d *doc) exposeListeners(ctx context.Context) error {
	// Asked through any world but the listeners' own, Chrome's renderer crashes at a later navigation.
	own, err := d.world(ctx, pageWorld)
	if step.IsGone(err) { // an empty frame that may run no script has no such world
		return nil
	} else if err != nil {
		return err
	}
	document, err := d.handle(ctx, own)
	if err != nil {
		return err
	}
	var found gjson.Result // each root of a React application has over a hundred listeners, so it may be megabytes
	if err := own.send(ctx, proto.DOMDebuggerGetEventListeners{ObjectID: document, Depth: new(-1), Pierce: true}, &found); err != nil {
		return err
	}
	_, err = d.expose(ctx, func(*world) (nodes []node, _ error) {
		for _, listener := range found.Get("listeners").ForEach {
			if !slices.Contains(pointerEvents, listener.Get("type").Str) {
				continue
			}
			n := node{proto.DOMBackendNodeID(listener.Get("backendNodeId").Int()), "listener"}
			if !d.exposed.nodes[n] && len(nodes) < maxListeners && (len(nodes) == 0 || nodes[len(nodes)-1] != n) {
				nodes = append(nodes, n)
			}
		}
		return d.ownAmong(ctx, nodes)
	})
	return err
}

// ownAmong leaves out the nodes of the document's frames, whose listeners Chrome lists too. A world has one object for
// a node, of the classes of the document that asked first, and the frame's own tools would not take that for an Element.
func (d *doc) ownAmong(ctx context.Context, nodes []node) (own []node, err error) {
	if len(nodes) == 0 || !locked(d.context(), func() bool {
		return slices.ContainsFunc(d.frame.children, func(child *frame) bool { return child.target == d.frame.target })
	}) {
		return nodes, nil
	}
	sorting, err := d.world(ctx, sortingWorld)
	if err != nil {
		return nil, err
	}
	defer sorting.target.Start(proto.RuntimeReleaseObjectGroup{ObjectGroup: d.objectGroup()})
	nodes, objects, err := d.resolve(ctx, sorting, nodes)
	if err != nil || len(nodes) == 0 {
		return nil, err
	}
	var isOwn struct{ Result struct{ Value []bool } }
	err = sorting.send(ctx, devtools.Command{Method: "Runtime.callFunctionOn", Params: args{
		"functionDeclaration": `(...nodes) => nodes.map((node) => Reflect.get(Node.prototype, "ownerDocument", node) === document)`,
		"arguments":           objects, "uniqueContextId": sorting.uniqueID, "returnByValue": true,
	}}, &isOwn)
	for i, is := range isOwn.Result.Value {
		if is {
			own = append(own, nodes[i])
		} else {
			d.exposed.add(nodes[i])
		}
	}
	return own, err
}

package browser

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/go-rod/rod/lib/proto"

	"glovebox/internal/browser/devtools"
	"glovebox/runtime/fault"
)

// uploadToInput gives files to a file input.
func (e element) uploadToInput(ctx context.Context, field Field) error {
	paths, err := field.Files()
	if err != nil {
		return err
	}
	if err := e.call(ctx, "takesFiles", args{"count": len(paths)}, nil); err != nil || len(paths) == 0 {
		return err
	}
	if paths, err = e.doc.readablePaths(ctx, paths); err != nil {
		return err
	}
	tools, err := e.doc.world(ctx, toolsWorld)
	if err != nil {
		return err
	}
	fileInput, err := tools.object(ctx, "subject()")
	if err != nil {
		return err
	}
	defer tools.release(fileInput)
	set := []proto.Request{proto.DOMSetFileInputFiles{Files: paths, ObjectID: fileInput}}
	return e.tab().input.dispatch(ctx, inputEvents{in: e.doc, to: tools.target, events: set})
}

// uploadByClick gives files to the chooser that a click on the element opens, or else drops them on it.
func (e element) uploadByClick(ctx context.Context, field Field) error {
	paths, err := field.Files()
	if fault.Is(err, fault.NotFound) || err == nil && len(paths) == 0 {
		return fault.New(fault.Invalid, "%s is not a field, and the value names no file to upload through it", e.Chosen).
			Try("Target a text field, select or checkbox. To choose from a custom list, click it and then the option.")
	}
	if err != nil {
		return err
	}
	t := e.tab()
	t.context.update(func() { t.dialogs.fileChooser = nil })
	if err := e.click(ctx, Click{}); err != nil {
		return err
	}
	opened := func() bool { return t.dialogs.fileChooser != nil }
	if !t.context.await(ctx, dropAfter, opened) {
		if e.takesDroppedFiles(ctx) {
			return e.dropFiles(ctx, paths)
		}
		t.context.await(ctx, gestureLife-dropAfter, opened)
	}
	return Tab{tabState: t}.ChooseFiles(ctx, paths)
}

const (
	// gestureLife is how long after a click Chrome lets a page open a chooser.
	gestureLife = 5 * time.Second
	// dropAfter is how long a drop zone is given to open one.
	dropAfter      = 500 * time.Millisecond
	dropZoneModule = "drop-zone.js"
)

// takesDroppedFiles is false for an element that has gone, as a menu's item does once it is clicked.
func (e element) takesDroppedFiles(ctx context.Context) (takes bool) {
	return e.doc.loadModule(ctx, dropZoneModule) == nil && e.call(ctx, "takesDroppedFiles", nil, &takes) == nil && takes
}

func (e element) dropFiles(ctx context.Context, paths []string) error {
	paths, err := e.doc.readablePaths(ctx, paths)
	if err != nil {
		return err
	}
	at, err := e.aim(ctx, "pressPoint", Aim{}, nil)
	if err != nil {
		return err
	}
	const copyOperation = 1
	data := &proto.InputDragData{Items: []*proto.InputDragDataItem{}, Files: paths, DragOperationsMask: copyOperation}
	var events []proto.Request
	for _, kind := range []proto.InputDispatchDragEventType{"dragEnter", "dragOver", "drop"} {
		events = append(events, proto.InputDispatchDragEvent{Type: kind, X: at.X - at.origin.X, Y: at.Y - at.origin.Y, Data: data})
	}
	e.doc.context().notes.Add("It opened no file picker, so the files were dropped on it.")
	return e.tab().input.dispatch(ctx, inputEvents{in: e.doc, to: at.to, events: events})
}

// ChooseFiles answers the page's last request for files.
func (t Tab) ChooseFiles(ctx context.Context, paths []string) error {
	chooser := locked(t.context, t.dialogs.takeFileChooser)
	switch {
	case chooser != nil && chooser.input == 0:
		return fault.New(fault.NotActionable, "the page asks for a folder, or for a place to save, which cannot be given").Try("Look for a control that takes files, or that downloads.")
	case chooser == nil:
		return fault.New(fault.NotActionable, "the page did not open a file input").Try("Target the file input, or the button that opens it.")
	case len(paths) > 1 && !chooser.multiple:
		return fault.New(fault.Invalid, "the page takes one file, and was given %d", len(paths)).Try("Upload them one at a time.")
	}
	paths, err := chooser.document.readablePaths(ctx, paths)
	if err != nil {
		return err
	}
	set := []proto.Request{proto.DOMSetFileInputFiles{Files: paths, BackendNodeID: chooser.input}}
	return t.input.dispatch(ctx, inputEvents{in: t.top(), to: chooser.target, events: set})
}

// readablePaths returns the paths under which the document's Chrome can read the files: their own, or those of copies.
// Chrome takes any path for an upload, and shows the page an empty file if it cannot read it. A confined Chrome can read few.
func (d *doc) readablePaths(ctx context.Context, paths []string) ([]string, error) {
	if err := locked(d.context(), d.unreadable); err != nil { // a file's mark may have confined the run just now
		return nil, err
	}
	tools, err := d.world(ctx, toolsWorld)
	if err != nil {
		return nil, err
	}
	readable := make([]string, len(paths))
	for i, path := range paths {
		if readable[i], err = readablePath(ctx, tools, path); err != nil {
			return nil, err
		}
	}
	return readable, nil
}

func readablePath(ctx context.Context, tools *world, path string) (string, error) {
	if ok, err := canRead(ctx, tools, path); ok || err != nil {
		return path, err
	}
	if folder := tools.target.chromeContext.folder; folder != "" {
		duplicate, err := copyInto(folder, path)
		if err != nil {
			return "", err
		}
		if ok, err := canRead(ctx, tools, duplicate); ok || err != nil {
			return duplicate, err
		}
	}
	return "", fault.New(fault.NotActionable, "Chrome cannot read %.200q, so nothing was uploaded; it may be confined, as a Snap or a Flatpak is", filepath.Base(path)).
		Try("Ask the operator to put the file in one of upload_dirs that this Chrome may read.")
}

const (
	newFileInput = `Object.assign(document.createElementNS("http://www.w3.org/1999/xhtml", "input"), {type: "file"})`
	// It gives the size of the input's file, or -1 if that cannot be read.
	readableSize = `function () {
		const [file] = this.files;
		return (file.size ? file.slice(0, 1) : file).arrayBuffer().then(() => file.size, () => -1);
	}`
)

// canRead reads the file through an input of our own, which is in no page.
func canRead(ctx context.Context, tools *world, path string) (bool, error) {
	file, err := os.Stat(path)
	if err != nil {
		return false, err
	}
	fileInput, err := tools.object(ctx, newFileInput)
	if err != nil {
		return false, err
	}
	defer tools.release(fileInput)
	if err := tools.target.send(ctx, proto.DOMSetFileInputFiles{Files: []string{path}, ObjectID: fileInput}, nil); err != nil {
		return false, err
	}
	var answer struct{ Result struct{ Value *int64 } }
	err = tools.send(ctx, devtools.Command{Method: "Runtime.callFunctionOn", Params: args{
		"functionDeclaration": readableSize, "objectId": fileInput, "awaitPromise": true, "returnByValue": true,
	}}, &answer)
	size := answer.Result.Value
	return size != nil && *size == file.Size(), err
}

// copyInto copies a file, under its own name, to a new folder in dir.
func copyInto(dir, path string) (string, error) {
	original, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer original.Close()
	own, err := os.MkdirTemp(dir, "upload-") // two files may have one name
	if err != nil {
		return "", err
	}
	duplicate, err := os.Create(filepath.Join(own, filepath.Base(path)))
	if err != nil {
		return "", err
	}
	_, err = io.Copy(duplicate, original)
	return duplicate.Name(), errors.Join(err, duplicate.Close())
}

package hostfuncs

import (
	"context"
	"os"
	"path/filepath"
	"sync"

	"glovebox/internal/browser"
	"glovebox/internal/store"
	"glovebox/runtime"
	"glovebox/runtime/fault"
	"glovebox/safety"
)

// What only a script's Playwright calls need.

const maxMouseSteps = 1000

func init() {
	declare(Operation{
		Name:        "browser_mouse",
		Description: "Move, press or release the mouse, or turn its wheel, at a point of the viewport.",
		Permission:  safety.Automation, Listing: Hidden, PageText: true,
	}, useMouse)
	declare(Operation{
		Name:        "browser_context",
		Description: "Start a session of the run's own, which ends with it. Returns {session}.",
		Listing:     Hidden,
	}, func(_ context.Context, call *Call, _ struct{}) (any, error) {
		s, err := call.Session(uniqueSessionName())
		if err != nil {
			return nil, err
		}
		call.Run.OnEnd(func() { call.EndSession(s) })
		return map[string]string{"session": s.Name}, nil
	})
	declare(Operation{
		Name:        "copy_artifact",
		Description: "Store an artifact again under another name. Returns {artifact, size, path}.",
		Listing:     Hidden, PageText: true,
	}, func(_ context.Context, call *Call, args struct {
		Name string `json:"name"`
		As   string `json:"as"`
	},
	) (any, error) {
		file, err := call.Artifacts().Open(args.Name)
		if err != nil {
			return nil, err
		}
		defer file.Close()
		return call.Save(args.As, file)
	})
}

type mouseArgs struct {
	Action    string         `json:"action" enum:"move,down,up,click,wheel"`
	To        *browser.Point `json:"to,omitempty"`
	By        browser.Point  `json:"by,omitzero"`
	Steps     uint16         `json:"steps,omitempty"`
	Button    string         `json:"button,omitempty" enum:"left,right,middle"`
	Count     uint8          `json:"count,omitempty"`
	Modifiers []string       `json:"modifiers,omitempty"`
	inTab
}

func useMouse(ctx context.Context, call *Call, args mouseArgs) (any, error) {
	if args.Steps > maxMouseSteps {
		return nil, fault.New(fault.TooLarge, "steps is %d, want at most %d", args.Steps, maxMouseSteps).Try("Move in fewer steps.")
	}
	a, err := call.beginAction(ctx, args.inTab, withSnapshot{})
	if err != nil {
		return nil, err
	}
	click := browser.Click{Button: args.Button, Count: int(args.Count), Modifiers: args.Modifiers}
	return a.tell(ctx, &outcome{}, a.Mouse(ctx, browser.Gesture{Action: args.Action, To: args.To, By: args.By, Steps: int(args.Steps), Click: click}))
}

// guestFile is a file to upload: one that is stored, or with Base64 one that the guest has made.
type guestFile struct {
	Name   string  `json:"name"`
	Base64 *[]byte `json:"base64,omitempty" type:"string"`
}

// madeFiles is the folder of the files that a run has made for uploads.
type madeFiles struct {
	mu    sync.Mutex
	dir   string
	bytes int
}

// pathsOf finds or writes each file. Chrome uploads only what is on the disk.
func (c *Call) pathsOf(files []guestFile) ([]string, error) {
	paths := make([]string, len(files))
	for i, file := range files {
		var err error
		if file.Base64 == nil {
			paths[i], err = c.upload(file.Name)
		} else {
			paths[i], err = heldFor[madeFiles](c.Run).write(c.Run, file.Name, *file.Base64)
		}
		if err != nil {
			return nil, err
		}
	}
	return paths, nil
}

func (m *madeFiles) write(run *Run, name string, content []byte) (path string, err error) {
	const overhead = 8 << 10 // what a folder and an empty file take
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.bytes += len(content) + overhead; m.bytes > run.Limits.HeldBytes {
		return "", runtime.TooLarge("what the run has made to upload", m.bytes, run.Limits.HeldBytes).Try("Upload from the profile's upload_dirs.")
	}
	if m.dir == "" {
		root, err := os.MkdirTemp("", "glovebox-upload-")
		if err != nil {
			return "", err
		}
		m.dir = root
		run.OnEnd(func() { _ = os.RemoveAll(root) })
	}
	own, err := os.MkdirTemp(m.dir, "") // two files may have one name
	if err != nil {
		return "", err
	}
	path = filepath.Join(own, store.SafeName(name))
	return path, os.WriteFile(path, content, 0o600)
}

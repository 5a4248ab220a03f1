package browser

import (
	"context"
	"crypto/rand"

	"github.com/go-rod/rod/lib/proto"

	"glovebox/internal/browser/devtools"
	"glovebox/runtime/fault"
)

// Connection leads to a Chrome, and speaks as its browser target does.
type Connection interface {
	devtools.Transport
	Close()
}

// Attachment names a Chrome that a person has started. The zero value stands for a Chrome of our own.
type Attachment struct {
	// Name is the same for contexts that can share a connection.
	Name string
	Dial func(context.Context) (Connection, error)
	// Personal works among the person's own tabs and cookies, where no proxy of ours stands.
	Personal bool
	// Shared says that the person has handed over each tab that the connection lists.
	Shared bool
}

// dropped is errLost in other words.
type dropped struct{ error }

func (d dropped) Unwrap() error     { return d.error }
func (dropped) Is(other error) bool { return other == errLost }

var (
	errDropped = dropped{fault.New(fault.BrowserLost, "the connection to the attached Chrome has dropped, and with it this session's tabs; nothing was tried again").
			Try("Navigate again, which connects anew. Check whether the last action took effect before you repeat it.")}
	errUnshared = dropped{fault.New(fault.BrowserLost, "the extension has disconnected: the person stopped sharing, or their Chrome or the extension restarted; nothing was tried again").
			Try("List what is still shared with browser_tabs. Check whether the last action took effect before you repeat it.")}
)

// errLost is what a context's agent hears when its connection ends.
func (a Attachment) errLost() error {
	switch {
	case a.Shared:
		return errUnshared
	case a.Dial != nil:
		return errDropped
	}
	return errLost
}

// attach is take for a running Chrome. A personal context has a connection to itself, whose end gives its tabs back.
func (c *Chrome) attach(ctx context.Context, to Attachment) (*instance, error) {
	key := "attached " + to.Name
	if to.Personal {
		key += rand.Text()
	}
	if i, err := c.join(key, nil); i != nil || err != nil {
		return i, err
	}
	conn, err := to.Dial(ctx) // which may wait for a person, so no lock is held
	if err != nil {
		return nil, err
	}
	used := false
	i, err := c.join(key, func() (*instance, error) {
		used = true
		return (&instance{attachment: to, lasting: to.Personal, headed: true}).connect(conn, c.Cache), nil
	})
	if !used {
		conn.Close()
	}
	return i, err
}

// leaveAlone lets go of a target that is none of ours, which a person's Chrome has paused for us.
func (i *instance) leaveAlone(event *proto.TargetAttachedToTarget) {
	devtools.Session{Conn: i.Conn, ID: event.SessionID, Life: i.Life}.Start(proto.RuntimeRunIfWaitingForDebugger{})
	i.Start(proto.TargetDetachFromTarget{SessionID: event.SessionID})
}

package jobs

import (
	"context"
	"database/sql"
	"fmt"

	"github.com/riverqueue/river/riverdriver"
)

// A doorbell tells this process's worker of a job that this process has committed to SQLite, as NOTIFY does on
// PostgreSQL. It only hastens the worker's next poll, so a ring may be lost. It is safe for concurrent use.
type doorbell chan string

func newDoorbell() doorbell { return make(doorbell, 64) }

// ring never waits, and does nothing on a nil doorbell.
func (d doorbell) ring(queue string) {
	select {
	case d <- riverQueue(queue):
	default:
	}
}

// WaitForNotification gives what River itself sends after an insert.
func (d doorbell) WaitForNotification(ctx context.Context) (*riverdriver.Notification, error) {
	select {
	case queue := <-d:
		return &riverdriver.Notification{Topic: "river_insert", Payload: fmt.Sprintf(`{"queue":%q}`, queue)}, nil
	case <-ctx.Done():
		return nil, ctx.Err()
	}
}

// The rest of [riverdriver.Listener] is about a connection, and there is none.

func (doorbell) Close(context.Context) error            { return nil }
func (doorbell) Connect(context.Context) error          { return nil }
func (doorbell) Listen(context.Context, string) error   { return nil }
func (doorbell) Ping(context.Context) error             { return nil }
func (doorbell) Schema() string                         { return "" }
func (doorbell) SetAfterConnectExec(string)             {}
func (doorbell) Unlisten(context.Context, string) error { return nil }

// doorbellDriver has River listen to a doorbell, in place of its table of notifications.
type doorbellDriver struct {
	riverdriver.Driver[*sql.Tx]
	doorbell doorbell
}

func (d doorbellDriver) GetListener(*riverdriver.GetListenenerParams) riverdriver.Listener {
	return d.doorbell
}

package jobs

import (
	"context"
	"crypto/sha256"
	"database/sql"
	"encoding/hex"
	"log/slog"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/riverqueue/river"
	"github.com/riverqueue/river/riverdriver"
	"github.com/riverqueue/river/riverdriver/riverdatabasesql"
	"github.com/riverqueue/river/riverdriver/riversqlite"
	"github.com/riverqueue/river/rivermigrate"
	"github.com/rs/zerolog"

	"glovebox/internal/store"
)

const (
	// sqlitePoll is how often a worker looks for other processes' jobs, to which River adds up
	// to 10 ms. River's notifications would be slower: it reads them every 50 ms.
	sqlitePoll = 25 * time.Millisecond
	// postgresPoll finds the jobs that River does not announce, because they follow another within the cooldown.
	postgresPoll = 250 * time.Millisecond
	// River waits 1 s, 16 s, 81 s and so on between attempts: over an hour in all.
	webhookAttempts = 8
)

// The arguments and kinds of jobs are stored, so they must not change.
type (
	// runJob asks for a queued run to be executed.
	runJob struct {
		RunID string `json:"run_id"`
	}
	// notifyJob asks for the webhook to be told of a run that has ended.
	notifyJob struct {
		RunID string `json:"run_id"`
		Event Event  `json:"event,omitempty"`
	}
)

func (runJob) Kind() string    { return "run" }
func (notifyJob) Kind() string { return "notify" }

// riverQueue encodes any queue's name in the few characters that River allows.
func riverQueue(queue string) string {
	sum := sha256.Sum256([]byte(queue))
	return hex.EncodeToString(sum[:16])
}

// riverConn is River's connection to the database. It inserts jobs, and makes
// the client that works them. It is safe for concurrent use.
type riverConn struct {
	driver    riverdriver.Driver[*sql.Tx]
	listeners *pgxpool.Pool // nil on SQLite
	doorbell  doorbell      // nil on PostgreSQL
	poll      time.Duration
	inserter  *river.Client[*sql.Tx]
	log       *slog.Logger
}

// connectRiver also brings River's tables up to date.
func connectRiver(ctx context.Context, db *store.DB, log zerolog.Logger) (*riverConn, error) {
	engine, err := db.Open(ctx)
	if err != nil {
		return nil, err
	}
	c := &riverConn{log: riverLog(log)}
	// The cooldown of an inserter spaces out its notifications. On SQLite each is a write, and no worker reads them.
	config := &river.Config{Logger: c.log, FetchCooldown: time.Hour, FetchPollInterval: time.Hour}
	if db.Shared() {
		c.listeners, err = pgxpool.New(context.WithoutCancel(ctx), db.URL()) // it connects when a worker listens
		if err != nil {
			return nil, err
		}
		c.driver = riverdatabasesql.NewWithPgxListener(engine.Writer, c.listeners)
		c.poll = postgresPoll
		config.FetchCooldown = river.FetchCooldownMin
	} else {
		c.doorbell = newDoorbell()
		c.driver = doorbellDriver{riversqlite.New(engine.Writer), c.doorbell}
		c.poll = sqlitePoll
	}
	err = engine.Exclusively(ctx, func() error { return c.migrate(ctx) })
	if err == nil {
		c.inserter, err = river.NewClient(c.driver, config)
	}
	if err != nil {
		c.close()
		return nil, err
	}
	return c, nil
}

func (c *riverConn) migrate(ctx context.Context) error {
	migrator, err := rivermigrate.New(c.driver, &rivermigrate.Config{Logger: c.log})
	if err != nil {
		return err
	}
	_, err = migrator.Migrate(ctx, rivermigrate.DirectionUp, nil)
	return err
}

func (c *riverConn) close() {
	if c.listeners != nil {
		c.listeners.Close()
	}
}

// newClient returns a client that, once started, gives the queues' jobs to workers.
func (c *riverConn) newClient(id string, workers *river.Workers, queues map[string]river.QueueConfig) (*river.Client[*sql.Tx], error) {
	config := &river.Config{
		ID:      id,
		Logger:  c.log,
		Workers: workers,
		Queues:  queues,

		FetchCooldown:     river.FetchCooldownMin,
		FetchPollInterval: c.poll,
		JobTimeout:        -1, // a run has its own limit

		RescueStuckJobsAfter:        time.Minute, // this only clears away jobs that replaceJob has cancelled
		CompletedJobRetentionPeriod: time.Second,
		CancelledJobRetentionPeriod: time.Second,
		DiscardedJobRetentionPeriod: time.Hour,
	}
	return river.NewClient(c.driver, config)
}

func (c *riverConn) insertRunJob(ctx context.Context, tx *store.Tx, run *store.Run) error {
	options := &river.InsertOpts{Queue: riverQueue(run.Queue), Priority: 2}
	_, err := c.inserter.InsertTx(ctx, tx.SQL, runJob{run.ID}, options)
	return err
}

// insertNotifyJob puts the job ahead of runs, so that a long queue delays no message.
func (c *riverConn) insertNotifyJob(ctx context.Context, tx *store.Tx, run *store.Run, event Event) error {
	options := &river.InsertOpts{Queue: riverQueue(run.Queue), Priority: 1, MaxAttempts: webhookAttempts}
	_, err := c.inserter.InsertTx(ctx, tx.SQL, notifyJob{run.ID, event}, options)
	return err
}

// riverLog passes on River's warnings and errors. It limits their rate, since in an outage every poll fails.
func riverLog(log zerolog.Logger) *slog.Logger {
	log = log.Level(max(log.GetLevel(), zerolog.WarnLevel))
	log = log.Sample(&zerolog.BurstSampler{Burst: 10, Period: 10 * time.Second})
	return slog.New(zerolog.NewSlogHandler(log))
}

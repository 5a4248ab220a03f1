// Package store keeps what outlasts a call: scripts and their state, runs,
// schedules, saved sign-ins, and artifacts such as downloads and PDFs. It holds
// all of the program's SQL, with a file for each kind of record.
//
// A method of [DB] is complete by itself. A method of [Tx] is one step of a
// transaction that the caller composes in [DB.Write]. Several processes may use
// one database at once.
package store

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"sync"

	"glovebox/runtime/fault"
)

// DB is the database: SQLite in the home, or PostgreSQL. The same SQL serves
// both. Nothing is opened until it is needed, and an opening that fails is
// tried again at the next use. It is safe for concurrent use.
type DB struct {
	// SignInKey encrypts the saved sign-ins that PostgreSQL shares. Set it before any use.
	SignInKey string

	dir, url string

	mu     sync.Mutex
	engine *Engine
	closed bool
}

// Engine is an open database, and what differs between SQLite and PostgreSQL. It is safe for concurrent use.
type Engine struct {
	Reader, Writer *sql.DB // one pool in PostgreSQL

	now            string                     // SQL for the database's own clock, which all machines share
	dialect        func(schema string) string // rewrites a migration, which is written for PostgreSQL
	lockMigrations func(context.Context) (release func(), err error)
}

// New returns the PostgreSQL database at url or, if that is empty, the SQLite one in dir.
func New(dir, url string) *DB {
	return &DB{dir: dir, url: url}
}

// FromEnvironment is New for the database and the key that the operator's variables name.
func FromEnvironment(dir string) *DB {
	db := New(dir, os.Getenv("GLOVEBOX_DATABASE_URL"))
	db.SignInKey = os.Getenv("GLOVEBOX_SIGN_IN_KEY")
	return db
}

// URL is the address of PostgreSQL. It is empty for SQLite.
func (db *DB) URL() string { return db.url }

// Shared reports whether other machines may be using the database.
func (db *DB) Shared() bool { return db.url != "" }

// Open returns the engine, with its schema up to date.
func (db *DB) Open(ctx context.Context) (*Engine, error) {
	db.mu.Lock()
	defer db.mu.Unlock()
	if db.closed {
		return nil, fault.ErrShuttingDown
	}
	if db.engine != nil {
		return db.engine, nil
	}
	var err error
	db.engine, err = db.connectAndMigrate(ctx)
	return db.engine, err
}

// OpenAside is Open for work in the background. It makes no SQLite file, and
// keeps no other user waiting while it connects. It reports whether the database is open.
func (db *DB) OpenAside(ctx context.Context) (bool, error) {
	db.mu.Lock()
	open := db.engine != nil
	db.mu.Unlock()
	if open {
		return true, nil
	}
	if _, err := os.Stat(sqlitePath(db.dir)); err != nil && !db.Shared() {
		return false, nil
	}
	engine, err := db.connectAndMigrate(ctx)
	if err != nil {
		return false, err
	}
	db.mu.Lock()
	defer db.mu.Unlock()
	if db.closed || db.engine != nil {
		engine.close()
	} else {
		db.engine = engine
	}
	return !db.closed, nil
}

func (db *DB) connectAndMigrate(ctx context.Context) (*Engine, error) {
	engine, err := db.connect(ctx)
	if err != nil {
		return nil, db.Explain(err)
	}
	if err := engine.migrate(ctx); err != nil {
		engine.close()
		return nil, db.Explain(err)
	}
	return engine, nil
}

func (db *DB) connect(ctx context.Context) (*Engine, error) {
	if db.Shared() {
		return openPostgres(ctx, db.url)
	}
	return openSQLite(db.dir)
}

// Close closes the database, if it was ever opened.
func (db *DB) Close() {
	db.mu.Lock()
	defer db.mu.Unlock()
	db.closed = true
	if db.engine != nil {
		db.engine.close()
	}
}

func (e *Engine) close() {
	_ = e.Reader.Close() // what was committed is safe either way
	_ = e.Writer.Close()
}

// Exclusively runs change, a migration, while no other process runs one.
func (e *Engine) Exclusively(ctx context.Context, change func() error) error {
	release, err := e.lockMigrations(ctx)
	if err != nil {
		return err
	}
	defer release()
	return change()
}

// Explain gives an error of the database its code and next step.
func (db *DB) Explain(err error) error {
	_, explained := errors.AsType[*fault.Error](err)
	if explained || err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	if db.Shared() {
		return fault.New(fault.Internal, "cannot use PostgreSQL: %v", err).
			Try("Check GLOVEBOX_DATABASE_URL, that the server is up, and that its disk is not full.")
	}
	return fault.New(fault.Internal, "cannot use the database %s: %v", sqlitePath(db.dir), err).
		Try("Check that its folder is writable and the disk is not full. If the file is damaged, move it away to start afresh.")
}

// Tx is a transaction that writes. It is for one goroutine, within [DB.Write].
type Tx struct {
	SQL *sql.Tx

	ctx        context.Context
	now        string
	compressed []byte // reused for each part
}

// Write runs change in a transaction, which is committed if it returns nil.
func (db *DB) Write(ctx context.Context, change func(*Tx) error) error {
	engine, err := db.Open(ctx)
	if err != nil {
		return err
	}
	tx, err := engine.Writer.BeginTx(ctx, nil)
	if err != nil {
		return db.Explain(err)
	}
	defer tx.Rollback() //nolint:errcheck // it fails only after a commit, or with the connection
	if err := change(&Tx{SQL: tx, ctx: ctx, now: engine.now}); err != nil {
		return db.Explain(err)
	}
	return db.Explain(tx.Commit())
}

// exec reports whether the statement touched a row.
func (tx *Tx) exec(statement string, args ...any) (bool, error) {
	result, err := tx.SQL.ExecContext(tx.ctx, statement, args...)
	if err != nil {
		return false, err
	}
	count, err := result.RowsAffected()
	return count > 0, err
}

// queryRow scans one row, and reports whether there was one.
func (tx *Tx) queryRow(into []any, query string, args ...any) (bool, error) {
	err := tx.SQL.QueryRowContext(tx.ctx, query, args...).Scan(into...)
	if errors.Is(err, sql.ErrNoRows) {
		return false, nil
	}
	return err == nil, err
}

// exec runs one statement in a transaction of its own.
func (db *DB) exec(ctx context.Context, statement string, args ...any) (touched bool, err error) {
	err = db.Write(ctx, func(tx *Tx) error {
		touched, err = tx.exec(statement, args...)
		return err
	})
	return touched, err
}

// queryAll reads every row of a query. fields points at the parts of a T, in the order of the columns.
func queryAll[T any](ctx context.Context, db *DB, fields func(*T) []any, query string, args ...any) ([]T, error) {
	engine, err := db.Open(ctx)
	if err != nil {
		return nil, err
	}
	rows, err := engine.Reader.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, db.Explain(err)
	}
	defer rows.Close()
	all := []T{}
	for rows.Next() {
		var one T
		if err := rows.Scan(fields(&one)...); err != nil {
			return nil, db.Explain(err)
		}
		all = append(all, one)
	}
	return all, db.Explain(rows.Err())
}

// queryOne reads the first row of a query, or returns nil.
func queryOne[T any](ctx context.Context, db *DB, fields func(*T) []any, query string, args ...any) (*T, error) {
	all, err := queryAll(ctx, db, fields, query, args...)
	if len(all) == 0 {
		return nil, err
	}
	return &all[0], nil
}

// oneColumn is the fields of a query that has a single column.
func oneColumn[T any](value *T) []any { return []any{value} }

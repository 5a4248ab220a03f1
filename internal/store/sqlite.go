package store

import (
	"context"
	"database/sql"
	"database/sql/driver"
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gofrs/flock"
	"modernc.org/sqlite"
)

const (
	sqliteReaders       = 4
	maxCachedStatements = 256
)

// In WAL mode, synchronous(normal) loses nothing when a process is killed, and
// at worst the last moments when the machine is. Checkpoints wait for the disk,
// so they come every 16 MiB and not every 4.
const sqliteOptions = "?_txlock=immediate&_pragma=busy_timeout(20000)&_pragma=synchronous(normal)" +
	"&_pragma=wal_autocheckpoint(4000)&_pragma=journal_size_limit(33554432)"

func sqlitePath(dir string) string { return filepath.Join(dir, "glovebox.db") }

func openSQLite(dir string) (*Engine, error) {
	path := sqlitePath(dir)
	if err := createPrivately(path); err != nil {
		return nil, err
	}
	file := sqliteConnector("file:" + (&url.URL{Path: filepath.ToSlash(path)}).EscapedPath() + sqliteOptions)
	engine := &Engine{
		Reader: sql.OpenDB(file), Writer: sql.OpenDB(file),
		now:     "CAST(unixepoch('subsec') * 1000 AS INTEGER)",
		dialect: strings.NewReplacer("BIGSERIAL PRIMARY KEY", "INTEGER PRIMARY KEY AUTOINCREMENT", "BYTEA", "BLOB", "UNLOGGED ", "").Replace,
	}
	// SQLite has one writer. Waiting for it here is fair, and quicker than SQLite's own sleeps.
	engine.Writer.SetMaxOpenConns(1)
	engine.Reader.SetMaxOpenConns(sqliteReaders)
	engine.Reader.SetMaxIdleConns(sqliteReaders)
	engine.lockMigrations = func(ctx context.Context) (func(), error) {
		lock := flock.New(path + ".lock")
		if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
			return nil, err
		}
		// The mode stays with the file. Two processes that set it at once would fail, not wait.
		if _, err := engine.Writer.ExecContext(ctx, "PRAGMA journal_mode = WAL"); err != nil {
			lock.Close()
			return nil, err
		}
		return func() { lock.Close() }, nil
	}
	return engine, nil
}

// createPrivately makes the file for its owner alone; SQLite gives its WAL the
// same mode. A file that exists is not opened: closing it would drop the locks
// that this process holds on it.
func createPrivately(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return file.Close()
}

// sqliteConnector makes connections that keep their prepared statements. Parsing
// costs more than running for our statements and River's.
type sqliteConnector string

func (sqliteConnector) Driver() driver.Driver { return &sqlite.Driver{} }

func (c sqliteConnector) Connect(context.Context) (driver.Conn, error) {
	conn, err := c.Driver().Open(string(c))
	if err != nil {
		return nil, err
	}
	return &cachingConn{sqliteConn: conn.(sqliteConn), statements: map[string]sqliteStatement{}}, nil
}

type sqliteConn interface {
	driver.Conn
	driver.ConnBeginTx
	driver.SessionResetter
	driver.Validator
}

type sqliteStatement interface {
	driver.Stmt
	driver.StmtExecContext
	driver.StmtQueryContext
}

// cachingConn needs no lock: database/sql gives a connection to one goroutine at a time.
type cachingConn struct {
	sqliteConn
	statements map[string]sqliteStatement
}

func (c *cachingConn) prepared(query string) (sqliteStatement, error) {
	if known := c.statements[query]; known != nil {
		return known, nil
	}
	if len(c.statements) == maxCachedStatements {
		return nil, driver.ErrSkip // database/sql prepares it for one use
	}
	statement, err := c.Prepare(query)
	if err != nil {
		return nil, err
	}
	c.statements[query] = statement.(sqliteStatement)
	return c.statements[query], nil
}

func (c *cachingConn) ExecContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Result, error) {
	statement, err := c.prepared(query)
	if err != nil {
		return nil, err
	}
	return statement.ExecContext(ctx, args)
}

func (c *cachingConn) QueryContext(ctx context.Context, query string, args []driver.NamedValue) (driver.Rows, error) {
	statement, err := c.prepared(query)
	if err != nil {
		return nil, err
	}
	return statement.QueryContext(ctx, args)
}

func (c *cachingConn) Close() error {
	for _, statement := range c.statements {
		statement.Close()
	}
	return c.sqliteConn.Close()
}

package store

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"glovebox/runtime/fault"
)

// minSignInKey is the length of a key that cannot be guessed. It is not stretched, as a password would need.
const minSignInKey = 32

// SignIn is a saved sign-in, without its content.
type SignIn struct {
	Name  string    `json:"name"`
	Saved time.Time `json:"saved"`
}

// sharesSignIns: without a key they stay on this machine, in files that only their owner can read.
func (db *DB) sharesSignIns() bool { return db.Shared() && db.SignInKey != "" }

func (db *DB) signInPath(name string) string { return filepath.Join(db.dir, "sign-ins", name+".json") }

func (db *DB) sealer() (cipher.AEAD, error) {
	if len(db.SignInKey) < minSignInKey {
		return nil, fault.New(fault.Invalid, "GLOVEBOX_SIGN_IN_KEY: got %d characters, want at least %d", len(db.SignInKey), minSignInKey).
			Try("Make one with `openssl rand -hex 32`, and give every worker the same.")
	}
	key, err := hkdf.Key(sha256.New, []byte(db.SignInKey), nil, "glovebox saved sign-ins", 32)
	if err != nil {
		return nil, err
	}
	block, err := aes.NewCipher(key)
	if err != nil {
		return nil, err
	}
	return cipher.NewGCMWithRandomNonce(block)
}

// SaveSignIn stores a sign-in, or replaces it whole.
func (db *DB) SaveSignIn(ctx context.Context, name string, content []byte) error {
	if err := CheckName("saved sign-in", name); err != nil {
		return err
	}
	if !db.sharesSignIns() {
		return replaceFile(db.signInPath(name), content)
	}
	sealer, err := db.sealer()
	if err != nil {
		return err
	}
	// The name is sealed in too, so that one row cannot be passed off as another.
	_, err = db.exec(ctx, "INSERT INTO sign_ins VALUES ($1, $2, $3) ON CONFLICT (name) DO UPDATE SET saved_at = $2, sealed = $3",
		name, time.Now().UnixMilli(), sealer.Seal(nil, nil, content, []byte(name)))
	return err
}

func replaceFile(path string, content []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "*.partial")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(content)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

// LoadSignIn returns what was saved.
func (db *DB) LoadSignIn(ctx context.Context, name string) ([]byte, error) {
	if err := CheckName("saved sign-in", name); err != nil {
		return nil, err
	}
	if !db.sharesSignIns() {
		content, err := os.ReadFile(db.signInPath(name))
		if errors.Is(err, fs.ErrNotExist) {
			return nil, db.noSignIn(name)
		}
		return content, err
	}
	sealer, err := db.sealer()
	if err != nil {
		return nil, err
	}
	sealed, err := first(ctx, db, itself[[]byte], "SELECT sealed FROM sign_ins WHERE name = $1", name)
	if err != nil {
		return nil, err
	} else if sealed == nil {
		return nil, db.noSignIn(name)
	}
	content, err := sealer.Open(nil, nil, *sealed, []byte(name))
	if err != nil {
		return nil, fault.New(fault.Denied, "GLOVEBOX_SIGN_IN_KEY does not open the saved sign-in %q", name).
			Try("Give this process the key that it was saved under, or sign in again.")
	}
	return content, nil
}

func (db *DB) noSignIn(name string) error {
	missing := fault.New(fault.NotFound, "there is no saved sign-in named %q", name)
	if db.Shared() && db.SignInKey == "" {
		return missing.Try("Set GLOVEBOX_SIGN_IN_KEY to read the shared ones, or make it here with `glovebox login URL --save %s`.", name)
	}
	return missing.Try("A person makes it with `glovebox login URL --save %s`.", name)
}

// DeleteSignIn forgets a sign-in.
func (db *DB) DeleteSignIn(ctx context.Context, name string) error {
	if err := CheckName("saved sign-in", name); err != nil {
		return err
	}
	if db.sharesSignIns() {
		found, err := db.exec(ctx, "DELETE FROM sign_ins WHERE name = $1", name)
		if err == nil && !found {
			return db.noSignIn(name)
		}
		return err
	}
	err := os.Remove(db.signInPath(name))
	if errors.Is(err, fs.ErrNotExist) {
		return db.noSignIn(name)
	}
	return err
}

// SignIns lists the saved sign-ins by name.
func (db *DB) SignIns(ctx context.Context) ([]SignIn, error) {
	if db.sharesSignIns() {
		return list(ctx, db, func(s *SignIn) []any { return []any{&s.Name, instant{&s.Saved}} }, "SELECT name, saved_at FROM sign_ins ORDER BY name")
	}
	files, err := os.ReadDir(filepath.Dir(db.signInPath("")))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	all := []SignIn{}
	for _, file := range files {
		if name, whole := strings.CutSuffix(file.Name(), ".json"); whole {
			if info, err := file.Info(); err == nil {
				all = append(all, SignIn{name, info.ModTime().UTC()})
			}
		}
	}
	return all, nil
}

// Package artifacts gives each caller its view of the stored files. Profiles and
// clients do not see each other's files, no secret's value reaches the disk, and
// evictions are audited.
package artifacts

import (
	"bytes"
	"context"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/rs/zerolog"

	"glovebox/configs"
	"glovebox/internal/browser/download"
	"glovebox/internal/store"
	"glovebox/runtime/fault"
	"glovebox/safety/audit"
)

// Saved is an artifact, with the path of its copy if the profile has an output_dir.
type Saved = download.Saved

// Store holds every caller's artifacts. Set its fields before the first use; it
// is then safe for concurrent use.
type Store struct {
	DB    *store.DB
	Audit *audit.Log
	Log   zerolog.Logger
	// Live reports whether a run may still need its files, which are then never evicted.
	Live func(runID string) bool
}

// Scope says whose files are meant, and who is storing them.
type Scope struct {
	Profile  *configs.Profile
	Client   string
	Session  string      // for the audit log; may be empty
	Redactor Redactor    // for what Save stores; nil hides only the profile's secrets
	Run      Run         // nil outside a run
	Marks    store.Marks // nil for the operator
}

// Redactor hides what may not be stored. A session's is one.
type Redactor interface {
	HasValues() bool
	RedactString(text string) string
	RedactFile(content []byte) []byte
}

// Run is the run on whose behalf files are stored. It may be told from any goroutine.
type Run interface {
	ID() string
	IsDryRun() bool // its files are then part of its record, and are not copied to output_dir
	NoteStored(Saved)
	NoteEvicted(artifact string)
}

// Files are the artifacts of one scope. They are safe for concurrent use.
type Files struct {
	*store.Artifacts
	store *Store
	scope Scope
}

// For returns the files of a scope. It opens nothing.
func (s *Store) For(scope Scope) *Files {
	namespace := store.NamespaceOf(scope.Profile.Name, store.OwnerOf(scope.Client))
	f := &Files{Artifacts: s.DB.Artifacts(namespace), store: s, scope: scope}
	f.Live = s.Live
	f.Evicted = f.auditEviction
	if scope.Run != nil {
		f.Run = scope.Run.ID()
		f.Aside = scope.Run.IsDryRun()
	}
	if scope.Marks != nil {
		f.Marks = scope.Marks
	}
	if policy := scope.Profile.Policy; policy.HasSecrets() {
		f.Scrub = scrubWith(policy.Redact)
	}
	return f
}

func (f *Files) auditEviction(old store.Artifact) {
	profile := f.scope.Profile
	f.store.Log.Warn().Str("profile", profile.Name).Str("artifact", old.Name).Int64("size", old.Size).Msg("evicted an artifact to make room")
	name := f.redactName(old.Name)
	if f.scope.Run != nil {
		f.scope.Run.NoteEvicted(name)
	}
	entry := audit.Entry{Client: f.scope.Client, Profile: profile.Name, Session: f.scope.Session, Run: f.Run, Operation: "evict_artifact", Target: name}
	f.store.Audit.Record(profile.Policy, entry, nil)
}

func (f *Files) redactName(name string) string {
	if f.scope.Redactor == nil {
		return f.scope.Profile.Policy.RedactString(name)
	}
	return f.scope.Redactor.RedactString(name)
}

// Save stores something that the user asked for, such as a download, and copies
// it to the profile's output_dir. If only the copy fails, the result still names the artifact.
func (f *Files) Save(name string, content io.Reader) (Saved, error) {
	return f.save((*store.Artifacts).Put, name, content)
}

// SaveOverflow is Save for a report that is too long for its reply. Such files evict only each other.
func (f *Files) SaveOverflow(name string, content io.Reader) (Saved, error) {
	return f.save((*store.Artifacts).PutOverflow, name, content)
}

func (f *Files) save(put func(*store.Artifacts, string, io.Reader) (store.Artifact, error), name string, content io.Reader) (Saved, error) {
	scrubbed := *f.Artifacts
	if redactor := f.scope.Redactor; redactor != nil && redactor.HasValues() {
		scrubbed.Scrub = scrubWith(redactor.RedactFile)
	}
	artifact, err := put(&scrubbed, f.redactName(name), content)
	saved := Saved{Artifact: artifact.Name, Size: artifact.Size}
	if dir := f.scope.Profile.OutputDir; err == nil && dir != "" && !f.Aside {
		saved.Path, err = f.Export(artifact.Name, dir)
	}
	if err == nil && f.scope.Run != nil {
		f.scope.Run.NoteStored(saved)
	}
	return saved, err
}

func scrubWith(redact func([]byte) []byte) func(io.Reader) (io.Reader, error) {
	return func(content io.Reader) (io.Reader, error) {
		whole, err := io.ReadAll(content)
		return bytes.NewReader(redact(whole)), err
	}
}

// KeepOnce stores a part of a report that never changes, unless it is stored
// already. It returns the artifact's name, or "" if it cannot be stored.
func (f *Files) KeepOnce(name string, content []byte) string {
	if _, err := f.Path(name); !fault.Is(err, fault.NotFound) {
		return name
	}
	artifact, err := f.PutOverflow(name, bytes.NewReader(content))
	if err != nil {
		f.store.Log.Warn().Err(err).Str("artifact", name).Msg("cannot store a part of a report")
	}
	return artifact.Name
}

// Visible is List without the reports and screenshots of runs that the client may
// not see. Their names start with the run's id, which cannot be guessed.
func (f *Files) Visible(ctx context.Context) ([]store.Artifact, error) {
	all, err := f.List()
	owner := store.OwnerOf(f.scope.Client)
	return slices.DeleteFunc(all, func(artifact store.Artifact) bool {
		id := store.RunIDAtStart(artifact.Name)
		if id == "" || owner == "" {
			return false
		}
		run, err := f.store.DB.Run(ctx, id)
		return err != nil || run.Owner != owner
	}), err
}

// UploadPath finds a file that may be given to a page: an artifact, or a file in the profile's upload_dirs.
func (f *Files) UploadPath(name string) (string, error) {
	if !filepath.IsLocal(name) || strings.HasPrefix(name, "~") {
		return "", fault.New(fault.Denied, "%.200q is a path on the host, and no operation takes one (rule: upload_dirs)", name).
			Try("Name an artifact, or a file in one of the profile's upload_dirs by its path from that folder, such as %.200q.", filepath.Base(name))
	}
	if path, err := f.Path(name); !fault.Is(err, fault.NotFound) {
		return path, err
	}
	for _, dir := range f.scope.Profile.UploadDirs {
		if isFileInside(dir, name) {
			return filepath.Abs(filepath.Join(dir, name))
		}
	}
	return "", fault.New(fault.NotFound, "%.200q is neither an artifact nor a file in the profile's upload_dirs", name).
		Try("List the artifacts with read_artifact. The operator can add the file's folder to upload_dirs.")
}

// isFileInside is false for a link that leads out of dir.
func isFileInside(dir, name string) bool {
	file, err := os.OpenInRoot(dir, name)
	if err != nil {
		return false
	}
	defer file.Close()
	info, err := file.Stat()
	return err == nil && info.Mode().IsRegular()
}

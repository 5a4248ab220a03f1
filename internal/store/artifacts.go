package store

import (
	"cmp"
	"io"
	"os"
	"slices"
	"time"

	"github.com/dustin/go-humanize"

	"glovebox/runtime/fault"
	"glovebox/safety/confine"
)

// Artifact is a stored file. Its name is all that an agent knows of its place.
type Artifact struct {
	Name  string    `json:"name"`
	Size  int64     `json:"size"`
	Saved time.Time `json:"saved"`
}

// Artifacts are the stored files of one Namespace, which only the machine's user can
// read. The files that someone asked for and the overflow of replies are bounded
// apart, so that neither evicts the other. Several goroutines and processes may
// use one namespace at once, once the fields are set.
type Artifacts struct {
	// MaxSize bounds one artifact. Past MaxTotal bytes or MaxCount files of a
	// kind, the oldest make room for the newest.
	MaxSize, MaxTotal int64
	MaxCount          int
	// Scrub, if set, rewrites content on its way in.
	Scrub func(io.Reader) (io.Reader, error)
	// Run, if set, is the run that stores. What it stores is not evicted while Live reports true for it.
	Run  string
	Live func(run string) bool
	// Aside keeps what Run stores with the overflow and under its id, where it evicts no file that someone asked for and takes no name.
	Aside bool
	// Marks gives its mark to what is stored, and gets that of what is read.
	Marks Marks
	// Evicted is told of each artifact that has made room.
	Evicted func(Artifact)

	files, overflow artifactBackend
}

// Marks is whoever stores and reads artifacts: it has a mark, which what it reads narrows.
type Marks interface {
	Mark() confine.Mark
	Narrow(mark confine.Mark)
}

// An artifactBackend holds one kind of artifact: in a folder, or in PostgreSQL.
type artifactBackend interface {
	// add stores content under a free name that is like the wanted one, unless admit refuses its size.
	add(wanted, run string, mark confine.Mark, content io.Reader, admit func(size int64) error) (Artifact, error)
	// list returns the artifacts, newest first.
	list() ([]Artifact, error)
	// listOf returns those that a run stored, oldest first.
	listOf(run string) ([]Artifact, error)
	// path returns a file with the artifact's content, or "" if there is no such artifact.
	path(name string) (string, error)
	// storedBy returns the run that stored an artifact, or "".
	storedBy(name string) (string, error)
	// mark returns an artifact's mark, which is zero if there is no such artifact.
	mark(name string) (confine.Mark, error)
	// remove reports whether it was this call that removed the artifact.
	remove(name string) bool
}

// Artifacts returns a namespace's files. With PostgreSQL they are in the database, where every machine sees them.
func (db *DB) Artifacts(namespace Namespace) *Artifacts {
	a := &Artifacts{
		MaxSize: 512 << 20, MaxTotal: 2 << 30, MaxCount: 1000,
		Live:     func(string) bool { return false },
		Evicted:  func(Artifact) {},
		Marks:    new(confine.Cell),
		files:    folderArtifacts(namespace.folder(db.dir, "artifacts")),
		overflow: folderArtifacts(namespace.folder(db.dir, "overflow")),
	}
	if db.Shared() {
		a.files = postgresArtifacts{db: db, key: namespace.key(), copies: namespace.folder(db.dir, "artifact-copies")}
		a.overflow = postgresArtifacts{db: db, key: keySeparator + namespace.key(), copies: namespace.folder(db.dir, "overflow-copies")}
	}
	return a
}

// Put stores a file that someone asked for, under a safe form of name that no other has.
func (a *Artifacts) Put(name string, content io.Reader) (Artifact, error) {
	if a.Aside {
		return a.put(a.overflow, a.asideName(name), content)
	}
	return a.put(a.files, name, content)
}

func (a *Artifacts) asideName(name string) string { return SafeName(a.Run + "-" + SafeName(name)) }

// PutOverflow stores what did not fit a reply. The name must be one that no page can guess.
func (a *Artifacts) PutOverflow(name string, content io.Reader) (Artifact, error) {
	return a.put(a.overflow, name, content)
}

func (a *Artifacts) put(backend artifactBackend, name string, content io.Reader) (stored Artifact, err error) {
	limited := &io.LimitedReader{R: content, N: a.MaxSize + 1}
	content = limited
	if a.Scrub != nil {
		if content, err = a.Scrub(content); err != nil {
			return Artifact{}, err
		}
	}
	var evictable []Artifact
	stored, err = backend.add(name, a.Run, a.Marks.Mark(), content, func(size int64) (err error) {
		if limited.N == 0 {
			return fault.New(fault.TooLarge, "%q is larger than the %s that one artifact may hold", SafeName(name), humanize.IBytes(uint64(a.MaxSize))).
				Try("Get a smaller file, or its parts one by one.")
		}
		evictable, err = a.findRoom(backend, SafeName(name), size)
		return err
	})
	if err != nil {
		return Artifact{}, err
	}
	for _, old := range evictable {
		if backend.remove(old.Name) {
			a.Evicted(old)
		}
	}
	return stored, nil
}

// findRoom returns the oldest artifacts that must go for a new one to fit. It
// passes over those of live runs, and refuses the new one if the rest are too few.
func (a *Artifacts) findRoom(backend artifactBackend, name string, size int64) (evictable []Artifact, err error) {
	existing, err := backend.list()
	if err != nil {
		return nil, err
	}
	count := len(existing) + 1
	total := size
	for _, artifact := range existing {
		total += artifact.Size
	}
	fits := func() bool { return count <= a.MaxCount && total <= a.MaxTotal }
	live := map[string]bool{"": false} // by run, so that Live is asked once for each
	for _, old := range slices.Backward(existing) {
		if fits() {
			break
		}
		run, err := backend.storedBy(old.Name)
		if err != nil {
			return nil, err
		}
		if _, known := live[run]; !known {
			live[run] = a.Live(run)
		}
		if !live[run] {
			evictable = append(evictable, old)
			count--
			total -= old.Size
		}
	}
	if !fits() {
		return nil, fault.New(fault.TooLarge, "there is no room for %q: the store holds %d files or %s, and those in it belong to runs that have not ended",
			name, a.MaxCount, humanize.IBytes(uint64(a.MaxTotal))).
			Try("Split the work into runs that store less, and export the files of each, or have the profile's output_dir keep copies.")
	}
	return evictable, nil
}

// Path returns a file that holds an artifact, for handing it to Chrome as an upload.
func (a *Artifacts) Path(name string) (string, error) {
	if a.Aside && name == SafeName(name) {
		if path, _ := a.overflow.path(a.asideName(name)); path != "" { // a failure shows below
			name = a.asideName(name)
		}
	}
	if name == SafeName(name) {
		for _, backend := range []artifactBackend{a.files, a.overflow} {
			if path, err := backend.path(name); path != "" || err != nil {
				return path, cmp.Or(err, a.noteRead(backend, name))
			}
		}
	}
	return "", fault.New(fault.NotFound, "there is no artifact named %.200q", name).
		Try("List the artifacts with read_artifact and no name, or `glovebox artifacts`.")
}

func (a *Artifacts) noteRead(backend artifactBackend, name string) error {
	mark, err := backend.mark(name)
	a.Marks.Narrow(mark)
	return err
}

// NoteListed is for whoever is shown the names of artifacts, which may say as much as their content.
func (a *Artifacts) NoteListed(listed []Artifact) error {
	for _, artifact := range listed {
		if err := cmp.Or(a.noteRead(a.files, artifact.Name), a.noteRead(a.overflow, artifact.Name)); err != nil {
			return err
		}
	}
	return nil
}

// Open opens an artifact for reading.
func (a *Artifacts) Open(name string) (*os.File, error) {
	path, err := a.Path(name)
	if err != nil {
		return nil, err
	}
	return os.Open(path)
}

// Remove deletes a file that someone asked for, if it is there.
func (a *Artifacts) Remove(name string) {
	a.files.remove(SafeName(name))
}

// List returns the files that someone asked for and then the overflow, each newest first.
func (a *Artifacts) List() ([]Artifact, error) {
	files, filesErr := a.files.list()
	overflow, overflowErr := a.overflow.list()
	return append(files, overflow...), cmp.Or(filesErr, overflowErr)
}

// OfRun returns the files that a run asked for and that are still there, oldest first.
func (a *Artifacts) OfRun(id string) ([]Artifact, error) { return a.files.listOf(id) }

// Export copies an artifact into dir and returns the copy's path. It never
// overwrites: a name that is taken gets a number.
func (a *Artifacts) Export(name, dir string) (string, error) {
	file, err := a.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	return WriteNew(dir, name, file)
}

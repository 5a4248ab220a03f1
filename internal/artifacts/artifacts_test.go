package artifacts

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"glovebox/configs"
	"glovebox/internal/store"
	"glovebox/runtime/fault"
	"glovebox/safety"
	"glovebox/safety/audit"
)

const secret = "tr0ub4dor-horse"

func newStore(t *testing.T) (*Store, *configs.Profile) {
	t.Helper()
	t.Setenv("TEST_SECRET", secret)
	policy, err := safety.NewPolicy(safety.Rules{Secrets: []safety.Secret{{Name: "pass", Env: "TEST_SECRET", Origins: []string{"https://shop.test"}}}})
	if err != nil {
		t.Fatal(err)
	}
	s := &Store{DB: store.New(t.TempDir(), ""), Audit: audit.New(t.TempDir(), func(err error) { t.Error(err) }), Live: func(string) bool { return false }}
	t.Cleanup(func() {
		s.Audit.Close()
		s.DB.Close()
	})
	return s, &configs.Profile{Name: "test", Policy: policy}
}

// notingRun lists what it is told.
type notingRun struct{ notes []string }

func (*notingRun) ID() string                { return "run_1" }
func (*notingRun) IsDryRun() bool            { return false }
func (r *notingRun) NoteStored(saved Saved)  { r.notes = append(r.notes, "stored "+saved.Artifact) }
func (r *notingRun) NoteEvicted(name string) { r.notes = append(r.notes, "evicted "+name) }

func save(t *testing.T, files *Files, name, content string) Saved {
	t.Helper()
	saved, err := files.Save(name, strings.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	return saved
}

func TestNoSecretReachesTheDisk(t *testing.T) {
	s, profile := newStore(t)
	profile.OutputDir = t.TempDir()
	saved := save(t, s.For(Scope{Profile: profile}), secret+".txt", "it is "+secret)
	content, err := os.ReadFile(saved.Path)
	if err != nil || string(content) != "it is [secret:pass]" || strings.Contains(saved.Path, secret) {
		t.Errorf("got %q in %s, %v", content, saved.Path, err)
	}
}

func TestClientsDoNotSeeEachOthersFiles(t *testing.T) {
	s, profile := newStore(t)
	save(t, s.For(Scope{Profile: profile, Client: store.HTTPOwner(2)}), "a.txt", "a")
	for client, want := range map[string]int{store.HTTPOwner(2): 1, store.HTTPOwner(3): 0, "stdio": 0} {
		if listed, err := s.For(Scope{Profile: profile, Client: client}).Visible(t.Context()); err != nil || len(listed) != want {
			t.Errorf("%s: got %v, %v, want %d files", client, listed, err, want)
		}
	}
}

func TestARunHearsOfItsFilesAndOfEvictions(t *testing.T) {
	s, profile := newStore(t)
	save(t, s.For(Scope{Profile: profile}), "old.txt", "a")
	run := new(notingRun)
	files := s.For(Scope{Profile: profile, Run: run})
	files.MaxCount = 1
	save(t, files, "new.txt", "b")
	if want := []string{"evicted old.txt", "stored new.txt"}; !slices.Equal(run.notes, want) {
		t.Errorf("got %q, want %q", run.notes, want)
	}
}

func TestOnlyArtifactsAndListedFoldersAreUploaded(t *testing.T) {
	s, profile := newStore(t)
	outside := filepath.Join(t.TempDir(), "outside.txt")
	listed := t.TempDir()
	err := errors.Join(os.WriteFile(outside, nil, 0o600), os.WriteFile(filepath.Join(listed, "cv.txt"), nil, 0o600), os.Symlink(outside, filepath.Join(listed, "link.txt")))
	if err != nil {
		t.Fatal(err)
	}
	profile.UploadDirs = []string{listed}
	files := s.For(Scope{Profile: profile})
	save(t, files, "stored.txt", "a")
	for name, want := range map[string]fault.Code{
		"stored.txt": "", "cv.txt": "",
		outside: fault.Denied, "../outside.txt": fault.Denied, "~/cv.txt": fault.Denied,
		"link.txt": fault.NotFound, "absent.txt": fault.NotFound,
	} {
		if _, err := files.UploadPath(name); want == "" && err != nil || want != "" && !fault.Is(err, want) {
			t.Errorf("%s: got %v, want the code %q", name, err, want)
		}
	}
}

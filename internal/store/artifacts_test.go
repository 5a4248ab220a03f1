package store

import (
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"glovebox/runtime/fault"
)

func put(t *testing.T, a *Artifacts, name, content string) Artifact {
	t.Helper()
	stored, err := a.Put(name, strings.NewReader(content))
	if err != nil {
		t.Fatal(err)
	}
	return stored
}

func TestSafeName(t *testing.T) {
	for name, want := range map[string]string{
		"report.csv":       "report.csv",
		"../../x":          "x",
		`..\..\boot.ini`:   "boot.ini",
		"/etc/":            "file",
		"..":               "file",
		".bashrc":          "bashrc",
		"-rf":              "rf",
		"a:b\x00\x1b.txt ": "a_b__.txt",
		"nul.txt":          "_nul.txt",
		"COM1":             "_COM1",
		"gpj.\u202eexe":    "gpj._exe",
		"請求書 2024.pdf":     "請求書 2024.pdf",
	} {
		if got := SafeName(name); got != want {
			t.Errorf("SafeName(%q) = %q, want %q", name, got, want)
		}
	}
}

func TestAnyNameCanBeStoredTwiceAndRead(t *testing.T) {
	a := NewArtifacts(t.TempDir())
	a.MaxCount = 4
	piece := rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{"/", ".", " ", "..", "\xff", "con", strings.Repeat("é", 60), strings.Repeat("x", 19)}))
	rapid.Check(t, func(t *rapid.T) {
		name := strings.Join(rapid.SliceOf(piece).Draw(t, "pieces"), "")
		for _, content := range []string{"first", "second"} {
			stored, err := a.Put(name, strings.NewReader(content))
			if err != nil {
				t.Fatal(err)
			}
			file, err := a.Open(stored.Name)
			if err != nil {
				t.Fatal(err)
			}
			got, _ := io.ReadAll(file)
			file.Close()
			if string(got) != content || filepath.Dir(file.Name()) != a.dir {
				t.Fatalf("%s holds %q, want %q inside %s", file.Name(), got, content, a.dir)
			}
		}
	})
}

func TestOpenStaysInsideTheStore(t *testing.T) {
	parent := t.TempDir()
	outside := filepath.Join(parent, "outside")
	if err := os.WriteFile(outside, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	a := NewArtifacts(filepath.Join(parent, "store"))
	put(t, a, "outside", "")
	for _, name := range []string{"../outside", outside, "", ".", "missing"} {
		if _, err := a.Open(name); !fault.Is(err, fault.NotFound) {
			t.Errorf("Open(%q): got %v, want not_found", name, err)
		}
	}
}

func TestConcurrentPutsOfOneNameKeepAll(t *testing.T) {
	a := NewArtifacts(t.TempDir())
	var group sync.WaitGroup
	for range 20 {
		group.Go(func() {
			if _, err := a.Put("same.txt", strings.NewReader("x")); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if all, _ := a.List(); len(all) != 20 {
		t.Errorf("got %d artifacts, want 20", len(all))
	}
}

func TestBounds(t *testing.T) {
	a := NewArtifacts(t.TempDir())
	a.MaxSize, a.MaxTotal = 4, 8
	if _, err := a.Put("big", strings.NewReader("12345")); !fault.Is(err, fault.TooLarge) {
		t.Errorf("got %v, want too_large", err)
	}
	for age, name := range []string{"a", "b", "c"} {
		put(t, a, name, "1234")
		if err := os.Chtimes(filepath.Join(a.dir, name), time.Time{}, time.Unix(int64(age+1), 0)); err != nil {
			t.Fatal(err)
		}
	}
	if all, _ := a.List(); len(all) != 2 || all[0].Name != "c" || all[1].Name != "b" {
		t.Errorf("got %v, want c and b", all)
	}
}

func TestExportNeverOverwrites(t *testing.T) {
	a, out := NewArtifacts(t.TempDir()), t.TempDir()
	mine := filepath.Join(out, "rows.csv")
	if err := os.WriteFile(mine, []byte("mine"), 0o600); err != nil {
		t.Fatal(err)
	}
	path, err := a.Export(put(t, a, "rows.csv", "theirs").Name, out)
	if err != nil || path != filepath.Join(out, "rows-2.csv") {
		t.Fatalf("got %q, %v", path, err)
	}
	for path, want := range map[string]string{mine: "mine", path: "theirs"} {
		if got, _ := os.ReadFile(path); string(got) != want {
			t.Errorf("%s holds %q, want %q", path, got, want)
		}
	}
	if info, _ := os.Stat(path); runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
		t.Errorf("mode is %v, want owner-only", info.Mode())
	}
}

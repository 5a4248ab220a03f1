package fit

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"unicode/utf8"

	"glovebox/configs"
	"glovebox/internal/artifacts"
	"glovebox/internal/runs/history"
	"glovebox/internal/runs/sandbox"
	"glovebox/internal/store"
	"glovebox/safety"
)

func newFiles(t *testing.T) *artifacts.Files {
	t.Helper()
	policy, err := safety.NewPolicy(safety.Rules{})
	if err != nil {
		t.Fatal(err)
	}
	db := store.New(t.TempDir(), "")
	t.Cleanup(func() { db.Close() })
	return (&artifacts.Store{DB: db}).For(artifacts.Scope{Profile: &configs.Profile{Name: "test", Policy: policy}})
}

func TestAReportFitsAndItsArtifactHasEveryRow(t *testing.T) {
	for _, c := range []struct {
		rows int
		cut  bool
	}{{0, false}, {10, false}, {5000, true}} {
		writer := &ReportWriter{Files: newFiles(t), Room: Budget - 1000}
		for i := range c.rows {
			if err := writer.Add(fmt.Appendf(nil, `{"row":%d}`, i)); err != nil {
				t.Fatal(err)
			}
		}
		report := writer.Finish("run.json", &sandbox.Report{Status: sandbox.Completed})
		writer.Close()
		if size := encodedSize(report); size > Budget-1000 || (report.Artifact != "") != c.cut {
			t.Errorf("%d rows: got %d bytes, and the artifact %q", c.rows, size, report.Artifact)
		}
		whole := report.Report
		if c.cut {
			file, err := writer.Files.Open(report.Artifact)
			if err != nil {
				t.Fatal(err)
			}
			if err := errors.Join(json.NewDecoder(file).Decode(&whole), file.Close()); err != nil {
				t.Fatal(err)
			}
		}
		if len(whole.Rows) != c.rows {
			t.Errorf("got %d rows, want %d", len(whole.Rows), c.rows)
		}
	}
}

func TestALongTimelineKeepsItsEnd(t *testing.T) {
	whole := details{Timeline: make([]history.Step, 1000)}
	whole.Timeline[999].Operation = "last"
	short, cut := whole.shrink()
	kept := len(short.Timeline)
	if !cut || encodedSize(short.Timeline) > timelineBytes+1 || short.Timeline[kept-1].Operation != "last" || kept+short.StepsLeftOut != 1000 {
		t.Errorf("kept %d steps and left out %d; cut is %v", kept, short.StepsLeftOut, cut)
	}
}

func TestTextIsCutByItsSizeAsJSON(t *testing.T) {
	for _, text := range []string{"a", "\x01", "値"} {
		if cut := cutEncoded(strings.Repeat(text, 1000), 100); cut == "" || encodedSize(cut) > 100 || !utf8.ValidString(cut) {
			t.Errorf("%q: got %q", text, cut)
		}
	}
}

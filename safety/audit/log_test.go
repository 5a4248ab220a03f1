package audit

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"glovebox/runtime/fault"
	"glovebox/safety/redact"
)

func entriesIn(t *testing.T, dir string) (oldestFirst []Entry) {
	t.Helper()
	for entry, err := range Read(dir) {
		if err != nil {
			t.Fatal(err)
		}
		oldestFirst = append(oldestFirst, entry)
	}
	slices.Reverse(oldestFirst)
	return oldestFirst
}

func TestAuditWritesSoonAndAtClose(t *testing.T) {
	dir := t.TempDir()
	secrets := new(redact.Redactor)
	secrets.Add("ring", "from-the-keyring")
	synctest.Test(t, func(t *testing.T) {
		log := New(dir, func(err error) { t.Error(err) })
		log.Record(secrets, Entry{Operation: "fetch", Target: "https://a.test/\n{\"forged\":1}"}, nil)
		time.Sleep(2 * flushDelay)
		if got := entriesIn(t, dir); len(got) != 1 || got[0].Outcome != "ok" || got[0].Time.IsZero() {
			t.Fatalf("before Close: got %+v", got)
		}

		cutInTwo := strings.Repeat("x", maxFieldBytes-8) + "from-the-keyring"
		log.Record(secrets, Entry{Operation: "browser_navigate", Target: cutInTwo}, fault.New(fault.Denied, "from-the-keyring.bank is a banking site"))
		if err := log.Close(); err != nil {
			t.Fatal(err)
		}
		log.Record(secrets, Entry{Operation: "late"}, nil)
		got := entriesIn(t, dir)
		if len(got) != 3 || got[1].Outcome != "denied" || !strings.Contains(got[1].Message, "[secret:ring].bank") || strings.Contains(got[1].Target, "from-") {
			t.Errorf("after Close: got %+v", got)
		}
	})
}

func TestAuditRotatesWithoutLossBetweenWriters(t *testing.T) {
	const writers, each = 4, 200
	dir := t.TempDir()
	secrets := new(redact.Redactor)
	var running sync.WaitGroup
	for writer := range writers {
		running.Go(func() {
			log := New(dir, func(err error) { t.Error(err) })
			log.files.maxBytes = 20 << 10
			_ = log.Close() // Each entry is now a write of its own.
			for i := range each {
				log.Record(secrets, Entry{Client: strconv.Itoa(writer), Operation: strconv.Itoa(i)}, nil)
			}
		})
	}
	running.Wait()
	next := map[string]int{}
	entries := entriesIn(t, dir)
	for _, entry := range entries {
		if entry.Operation != strconv.Itoa(next[entry.Client]) {
			t.Fatalf("got %+v, want entry %d", entry, next[entry.Client])
		}
		next[entry.Client]++
	}
	if _, err := os.Stat(logFiles{dir: dir}.path(2)); err != nil || len(entries) != writers*each {
		t.Errorf("got %d entries, and for the third file: %v", len(entries), err)
	}
}

func TestAuditIsBoundedAndShowsDamage(t *testing.T) {
	files := logFiles{dir: t.TempDir(), maxBytes: 1}
	for i := range 20 {
		if err := files.append([]byte("damaged " + strconv.Itoa(i) + "\n")); err != nil {
			t.Fatal(err)
		}
	}
	if got := entriesIn(t, files.dir); len(got) != generations || got[0].Outcome != "unreadable" || got[0].Message != "damaged 12" {
		t.Errorf("got %+v", got)
	}
}

func TestARefusalIsADenialOrAThrottling(t *testing.T) {
	for outcome, want := range map[string]bool{"denied": true, "throttled": true, "ok": false, "timeout": false} {
		if got := (Entry{Outcome: outcome}).Refused(); got != want {
			t.Errorf("%s: got %v", outcome, got)
		}
	}
}

func TestAuditReportsWhatItCannotWrite(t *testing.T) {
	notAFolder := filepath.Join(t.TempDir(), "file")
	if err := os.WriteFile(notAFolder, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	log := New(notAFolder, func(error) {})
	log.Record(new(redact.Redactor), Entry{Operation: "fetch"}, nil)
	if err := log.Close(); err == nil || !strings.Contains(err.Error(), "1 audit entries were not written") {
		t.Errorf("got %v", err)
	}
}

func TestCredentialsInATargetAreMasked(t *testing.T) {
	dir := t.TempDir()
	log := New(dir, func(err error) { t.Error(err) })
	log.Record(new(redact.Redactor), Entry{Operation: "fetch", Target: "https://ada:hush@a.test/?token=hush&page=2"}, nil)
	if err := log.Close(); err != nil {
		t.Fatal(err)
	}
	if got := entriesIn(t, dir); len(got) != 1 || got[0].Target != "https://[masked]@a.test/?token=[masked]&page=2" {
		t.Errorf("got %+v", got)
	}
}

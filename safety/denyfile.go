package safety

import (
	"errors"
	"fmt"
	"hash/maphash"
	"net/netip"
	"path/filepath"
	"strings"
)

const maxDenyFileBytes = 256 << 20

// domainFile is a deny list of any length. It keeps 64-bit hashes in place of
// names: a third of the memory, and nothing for the collector to trace. A
// collision, at one in 10^13 lookups for a million names, only refuses.
type domainFile struct {
	name   string
	seed   maphash.Seed
	hashes map[uint64]struct{}
}

func (p *Policy) loadDenyFiles(rules Rules) error {
	for i, path := range rules.DenyFiles {
		file, err := readDomainFile(path)
		if err != nil {
			return badEntry(RuleDenyFiles, i, path, err).
				Try("Name a file with one domain on each line, or in hosts format; # starts a comment.")
		}
		p.denyFiles = append(p.denyFiles, file)
	}
	return nil
}

func readDomainFile(path string) (domainFile, error) {
	text, err := ReadText(path, maxDenyFileBytes)
	if err != nil {
		return domainFile{}, err
	}
	text = strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")
	file := domainFile{
		name:   filepath.Base(path),
		seed:   maphash.MakeSeed(),
		hashes: make(map[uint64]struct{}, min(strings.Count(text, "\n"), len(text)/8)),
	}
	number := 0
	for line := range strings.Lines(text) {
		number++
		if err := file.addLine(line); err != nil {
			return domainFile{}, fmt.Errorf("line %d: %q: %w", number, clip(strings.TrimSpace(line), 80), err)
		}
	}
	return file, nil
}

func (f domainFile) addLine(line string) error {
	line, _, _ = strings.Cut(line, "#")
	line = strings.TrimSpace(line)
	space := strings.IndexAny(line, " \t")
	switch {
	case line == "":
		return nil
	case space < 0:
		return f.add(line)
	}
	address := line[:space]
	if _, err := netip.ParseAddr(address); err != nil {
		return errors.New("want one domain, or an address and then domains")
	}
	for name := range strings.FieldsSeq(line[space:]) {
		// Hosts files open by naming the machine itself, which is no entry.
		if !strings.Contains(name, ".") || name == "localhost.localdomain" || name == address {
			continue
		}
		if err := f.add(name); err != nil {
			return err
		}
	}
	return nil
}

func (f domainFile) add(entry string) error {
	if !isPlainName(entry) {
		_, host, port, path, err := splitRule(entry)
		if err != nil {
			return err
		}
		if port != 0 || path != "" {
			return errors.New("ports, paths and address ranges belong in network.deny")
		}
		t, err := parseListedHost(strings.TrimPrefix(strings.TrimPrefix(host, "*"), "."))
		if err != nil {
			return err
		}
		entry = t.host
	}
	f.hashes[maphash.String(f.seed, entry)] = struct{}{}
	return nil
}

// find returns the entry that covers t: its host, or a domain above it.
func (f domainFile) find(t target) (entry string, ok bool) {
	for entry = t.host; entry != ""; entry = parentDomain(entry) {
		if _, ok = f.hashes[maphash.String(f.seed, entry)]; ok {
			return entry, true
		}
	}
	return "", false
}

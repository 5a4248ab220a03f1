package configs

import (
	"os"
	"path/filepath"

	"github.com/adrg/xdg"
)

// Folders are where Glovebox keeps its state. They may not exist yet.
type Folders struct {
	Config string // config.yaml
	Data   string // artifacts, the audit log, saved sign-ins
	Cache  string // what can be made again
}

// Home returns the folders under GLOVEBOX_HOME, or else the OS's user folders.
func Home() Folders {
	if home := os.Getenv("GLOVEBOX_HOME"); home != "" {
		home = absolute(home, "")
		return Folders{Config: home, Data: home, Cache: filepath.Join(home, "cache")}
	}
	return Folders{
		Config: filepath.Join(xdg.ConfigHome, "glovebox"),
		Data:   filepath.Join(xdg.DataHome, "glovebox"),
		Cache:  filepath.Join(xdg.CacheHome, "glovebox"),
	}
}

// Audit is the folder of the audit log.
func (f Folders) Audit() string { return filepath.Join(f.Data, "audit") }

// absolute expands a leading ~, and takes a relative path from base or, if
// that is empty, from the working folder.
func absolute(path, base string) string {
	switch {
	case path == "":
		return ""
	case path == "~" || path[0] == '~' && os.IsPathSeparator(path[1]):
		return filepath.Join(xdg.Home, path[1:])
	case !filepath.IsAbs(path):
		path = filepath.Join(base, path)
	}
	if full, err := filepath.Abs(path); err == nil {
		return full
	}
	return path
}

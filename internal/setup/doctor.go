package setup

import (
	"path/filepath"

	"glovebox/configs"
)

// ConfigPath says where the profiles are, or where to put them.
func ConfigPath(profile *configs.Profile) string {
	if profile.File != "" {
		return profile.File
	}
	return filepath.Join(configs.Home().Config, "config.yaml") + " (not there yet, so the built-in profiles apply)"
}

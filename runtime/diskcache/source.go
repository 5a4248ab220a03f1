package diskcache

import (
	"crypto/sha256"
	"embed"
)

// HashSource hashes a package's embedded source, for the key of what that package makes.
func HashSource(source embed.FS) []byte {
	sum := sha256.New()
	files, _ := source.ReadDir(".") // embedded files always read
	for _, file := range files {
		text, _ := source.ReadFile(file.Name())
		sum.Write(text)
	}
	return sum.Sum(nil)
}

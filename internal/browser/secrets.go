package browser

import (
	"encoding/json"
	"fmt"
)

// learn has a value hidden from now on.
func (c *Context) learn(name, value string) {
	c.config.Learned.Add(name, value)
	c.hasLearned.Store(true)
}

func (c *Context) redact(text string) string {
	return c.config.Learned.RedactString(c.policy().RedactString(text))
}

// brief cuts text to size characters. It redacts first, since a secret that is cut in two would not be found.
func (c *Context) brief(text string, size int) string {
	const longestSecret = 64 << 10 // once encoded; a data: URL may have megabytes
	return fmt.Sprintf("%.*s", size, c.redact(text[:min(len(text), size+longestSecret)]))
}

func (d *doc) decodeRedacted(raw json.RawMessage, into any) error {
	return json.Unmarshal([]byte(d.frame.tab.context.redact(string(raw))), into)
}

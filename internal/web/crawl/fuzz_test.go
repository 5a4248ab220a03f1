package crawl

import (
	"strings"
	"testing"
	"time"
)

// Whatever a robots.txt holds, its line ends and another agent's group change nothing, and its delay is bounded.
func FuzzRobots(f *testing.F) {
	f.Add("User-agent: *\nDisallow: /caf%C3%A9/*.pdf$\nAllow: /café/a # b\nCrawl-delay: 1.5", "/café/b.pdf")
	f.Add("user-agent: Glovebox/1\nuser-agent: x\ndisallow: /%2a\n\nUser-agent: *\nDisallow: /", "/*?q=%")
	f.Fuzz(func(t *testing.T, text, path string) {
		if len(text) > maxRobotsBytes/4 {
			t.Skip("the file would be cut")
		}
		address := "http://shop.test/" + path
		rules := parseRobots(text, "glovebox")
		if rules.delay < 0 || rules.delay > time.Hour {
			t.Errorf("got a delay of %v", rules.delay)
		}
		for _, same := range []string{strings.ReplaceAll(text, "\n", "\r\n"), "User-agent: other\nDisallow: /\n" + text} {
			if parseRobots(same, "glovebox").allow(address) != rules.allow(address) {
				t.Errorf("got another answer from %q", same)
			}
		}
	})
}

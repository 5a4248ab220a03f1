//go:build confinement

package e2e

import (
	"strings"
	"testing"
)

func TestConfinementAtEveryDoor(t *testing.T) {
	for name, open := range doors {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			h.Life = 10 * patience
			w := newMailWorld(t, h, len(exits), "")
			tryExits(t, w, open(h), true)
		})
	}
}

func TestConfinementsExitsAreOpenWithoutIt(t *testing.T) {
	w := newMailWorld(t, newHome(t), len(exits), `signed_in_allow: ["*"]`)
	tryExits(t, w, w.runCode, false)
}

// The other languages have fewer ways out, and make the same host calls.
func TestConfinementInEveryLanguage(t *testing.T) {
	guests := map[string]string{
		"query": `NAVIGATE TO "MAIL/form"; INSERT SECRET "password" INTO "input"; NAVIGATE TO "AWAY"`,
		"go": `package main
			import "glovebox/guests/sdk"
			func main() {
				if _, err := sdk.Fetch(sdk.Request{URL: "MAIL/login", Secret: "token"}); err != nil { panic(err) }
				_, _ = sdk.Fetch(sdk.Request{URL: "AWAY"})
			}`,
	}
	for language, code := range guests {
		for network, confined := range map[string]bool{"": true, "signed_in_allow: [away0.test]": false, `allow: ["*.test"]`: false} {
			t.Run(language+" "+network, func(t *testing.T) {
				w := newMailWorld(t, newHome(t), 1, network)
				answer := w.agent.call("run_code", args{"language": language, "code": strings.NewReplacer("MAIL", w.mail, "AWAY", w.awayURL(0)).Replace(code)})
				eventually(t, "it has arrived or been refused, after "+answer.Text, func() bool { return w.arrived(0) || w.refused(0) })
				if w.arrived(0) == confined {
					t.Errorf("confined is %v, and the other site got %q", confined, w.away[0].Requests())
				}
			})
		}
	}
}

package dashboard

import (
	"cmp"
	"slices"
	"strings"
	"sync"

	"glovebox/hostfuncs"
	"glovebox/internal/base/lazy"
	"glovebox/runtime/fault"
	"glovebox/safety"
)

// runAdvice is what a person can do about a failed run, where its own next step is one for an agent in a live session.
var runAdvice = map[fault.Code]string{
	fault.NotFound:      "The script looked for something that was not there. The site may have changed: compare the failing line with what the run saw.",
	fault.Ambiguous:     "The script's selector fits several elements. Make it narrower.",
	fault.StaleRef:      "The page changed under the script. Have it find the element again just before it acts.",
	fault.NotActionable: "The element was there, and could not be used. See whether something covers it, or has to be done first.",
	fault.DialogOpen:    "The page opened a dialog. Have the script answer it, with `page.on(\"dialog\", …)`.",
	fault.Timeout:       "What the script waited for did not happen in time. If the site was only slow, run it again or allow more time.",
	fault.Cancelled:     "It was stopped before its end, so what it gave may be only a part.",
	fault.Busy:          "Something that it needs was in use. Run it again.",
}

const generalAdvice = "The timeline and the log show what it did before that."

var (
	sentence    = lazy.Regexp(`(?s).+?(?:[.?!](?:\s+|\z)|\z)`)
	agentsWords = lazy.Regexp(`(?i)\b(snapshot|refs?|timeout_ms|wait_until)\b`)
	snakeCase   = lazy.Regexp(`\b[a-z]+(?:_[a-z]+)+\b`)
	orCommand   = lazy.Regexp("\\b[a-z]+_[a-z_]+,? or (`glovebox [^`]+`),?")
	helpTopic   = lazy.Regexp("[Tt]he help topic `(\\w+)`")
	agentsUser  = lazy.Regexp(`\bthe (user|person)\b`)
	toYou       = strings.NewReplacer("The operator can", "You can", "the operator can", "you can", "The operator must", "You must", "Ask the operator to", "You can", "ask the operator to ", "")
)

var operationNames = sync.OnceValue(func() map[string]bool {
	names := map[string]bool{}
	for _, op := range hostfuncs.Operations(hostfuncs.Hidden, safety.Full) {
		names[op.Name] = true
	}
	return names
})

// adviceFor returns an error's next step for the operator: without the sentences that only an agent can follow.
func adviceFor(failure *fault.Error) string {
	next := helpTopic().ReplaceAllString(orCommand().ReplaceAllString(failure.Next, "$1"), "`glovebox help $1`")
	sentences := sentence().FindAllString(next, -1)
	aboutItsUser := agentsUser().MatchString(next) // then all of it is how an agent should behave, but what it says of the operator
	forAgents := func(text string) bool {
		if aboutItsUser {
			return !strings.Contains(text, "operator")
		}
		return agentsWords().MatchString(text) || slices.ContainsFunc(snakeCase().FindAllString(text, -1), func(word string) bool { return operationNames()[word] })
	}
	return toYou.Replace(strings.TrimSpace(strings.Join(slices.DeleteFunc(sentences, forAgents), "")))
}

// adviceForRun is never empty.
func adviceForRun(failure *fault.Error) string {
	return cmp.Or(adviceFor(failure), runAdvice[failure.Code], generalAdvice)
}

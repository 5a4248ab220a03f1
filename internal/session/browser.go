package session

import (
	"context"
	"io"
	"slices"
	"strings"

	"github.com/rs/zerolog"

	"glovebox/configs"
	"glovebox/internal/artifacts"
	"glovebox/internal/browser"
	"glovebox/internal/browser/process"
	"glovebox/internal/browser/relay"
	"glovebox/safety/confine"
)

// Browser returns the session's browser context. Chrome starts when that is first used.
func (s *Session) Browser() *browser.Context {
	return s.ensureBrowser(s.browserConfig)
}

// Window says how a window for a person differs from the session's usual browser context.
type Window struct {
	OwnChrome bool     // never use the running Chrome that the profile names
	Recording bool     // keep what the person does
	CopyOf    *Session // learn protected values for that session, whose page the window shows
}

// OpenWindow gives a fresh session a visible browser context, which Browser then returns.
func (s *Session) OpenWindow(window Window) *browser.Context {
	return s.ensureBrowser(func() browser.Config {
		config := s.browserConfig()
		config.Headed = true
		config.UserDataDir = ""
		config.Recording = window.Recording
		if window.OwnChrome {
			config.Attach = browser.Attachment{}
		}
		if window.CopyOf != nil {
			config.Learned = &window.CopyOf.learned
		}
		return config
	})
}

func (s *Session) ensureBrowser(config func() browser.Config) *browser.Context {
	s.browserOnce.Do(func() {
		browserContext := s.pool.parts.Chrome.NewContext(config())
		s.browser.Store(browserContext)
		if s.life.Err() != nil {
			browserContext.Close() // the session ended meanwhile, and did not see it
		}
	})
	return s.browser.Load()
}

func (s *Session) browserConfig() browser.Config {
	settings := s.pool.profile.Load().Browser
	return browser.Config{
		Headed:       settings.Headed,
		UserDataDir:  settings.UserDataDir,
		TabMemory:    settings.TabMemory,
		Attach:       attachment(settings, s.pool.parts.Relay),
		Dialer:       s.Dialer,
		Taint:        &s.Taint,
		Ledger:       &s.ledger,
		Confinement:  s,
		Interceptors: &s.Interceptors,
		Writes:       &s.Writes,
		Learned:      &s.learned,
		Started:      s.moveStateInto,
		Lost:         s.handleLostChrome,
		Refused:      s.auditRefusal,
		Chose:        s.logResolved,
		Save:         s.saveDownload,
	}
}

// attachment names the running Chrome that the profile uses, if any.
func attachment(settings configs.Browser, extension relay.Client) browser.Attachment {
	to := browser.Attachment{Name: settings.Attach, Personal: settings.Personal, Shared: settings.Extension}
	if settings.Extension {
		to.Dial = func(ctx context.Context) (browser.Connection, error) { return extension.Dial(ctx) }
	} else if settings.Attach != "" {
		to.Dial = func(ctx context.Context) (browser.Connection, error) { return process.Attach(ctx, settings.Attach) }
	}
	return to
}

// handleLostChrome first stops a run that has lost cookies or storage, so that it sends nothing with those that are left.
func (s *Session) handleLostChrome() {
	if holder := s.heldBy(); holder != nil && s.stateChanged() {
		holder.Stop(browser.ErrStateLost)
		_ = s.TakeStateLoss() // the run's report tells of it
	}
	s.moveStateOutOfChrome()
}

func (s *Session) logResolved(target, element string) {
	s.noteElement(target, element)
	s.pool.parts.Log.Debug().Str("target", target).Func(func(event *zerolog.Event) {
		event.Str("element", s.Redactor().RedactString(element))
	}).Msg("resolved")
}

func (s *Session) saveDownload(name string, content io.Reader) (artifacts.Saved, error) {
	scope := artifacts.Scope{Profile: s.pool.profile.Load(), Client: s.key.client, Redactor: s.Redactor(), Marks: new(confine.Cell)}
	scope.Marks.Narrow(s.Mark())
	if holder := s.heldBy(); holder != nil {
		scope.Run = holder
	}
	if s.IsPersons() {
		shown := slices.DeleteFunc(s.browser.Load().URLs(), func(url string) bool { return !strings.HasPrefix(url, "http") })
		scope.Marks.Narrow(s.MarkOfReading(s.Dialer.Policy(), shown...))
	}
	return s.pool.parts.Artifacts.For(scope).Save(name, content)
}

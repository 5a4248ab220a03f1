package main

import (
	"glovebox/configs"
	"glovebox/hostfuncs"
	"glovebox/internal/runs"
	"glovebox/internal/session"
	"glovebox/safety"
)

// open loads the profile and wires a dispatcher to it.
func (f *sharedFlags) open() (dispatcher *hostfuncs.Dispatcher, shutDown func(), err error) {
	profile, err := f.loadProfile()
	if err != nil {
		return nil, nil, err
	}
	dispatcher, shutDown = f.wire(profile)
	return dispatcher, shutDown, nil
}

// wire joins the parts. Each is cheap until it is first used.
func (f *sharedFlags) wire(profile *configs.Profile) (dispatcher *hostfuncs.Dispatcher, shutDown func()) {
	home := configs.Home()
	auditFailed := func(err error) { f.log.Error().Err(err).Msg("cannot write the audit log") }
	parts := hostfuncs.Parts{
		Version:  buildVersion(),
		DataDir:  home.Data,
		Log:      f.log,
		Audit:    safety.NewAudit(home.Audit(), auditFailed),
		Runner:   runs.NewRunner(home.Cache),
		Sessions: session.NewPool(profile),
	}
	dispatcher = hostfuncs.NewDispatcher(profile, parts)
	return dispatcher, func() {
		dispatcher.Close()
		parts.Sessions.Close()
		parts.Runner.Close()
		if err := parts.Audit.Close(); err != nil {
			auditFailed(err)
		}
	}
}

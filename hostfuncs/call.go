package hostfuncs

import (
	"cmp"
	"encoding/json"
	"time"

	"glovebox/configs"
	"glovebox/hostfuncs/internal/fit"
	"glovebox/internal/artifacts"
	"glovebox/internal/presence"
	"glovebox/internal/runs"
	"glovebox/internal/session"
	"glovebox/internal/store"
	"glovebox/safety"
	"glovebox/safety/confine"
)

// Caller is who is asking.
type Caller struct {
	Client         string                // a stdio process or an HTTP token; clients share no session
	Identity       presence.Identity     // how the operator sees it; zero for one that is no agent
	DefaultSession string                // for calls that name none; empty means session.Default
	Progress       func(done, total int) // hears of a run's progress while the call lasts; may be nil
	Operator       bool                  // a command or the dashboard, which may name a run of any profile
	AllProfiles    bool                  // its lists have every profile's runs and schedules
	Program        bool                  // it reads JSON, and far more at once than a model can

	// Interrupt, when it is closed, has CallInTime return while the call goes on. It may be nil.
	Interrupt <-chan struct{}
	long      *longCall // nil unless the call may outlast that wait
}

// owner is who alone may see the caller's runs, schedules, state and artifacts.
func (c Caller) owner() string { return store.OwnerOf(c.Client) }

// budget is how many bytes of a result the caller gets at once.
func (c Caller) budget() int {
	if c.Program {
		return programBudget
	}
	return fit.Budget
}

// sessionNamed returns the session that an agent means by a name, which may be empty.
func (c Caller) sessionNamed(name string) string {
	return cmp.Or(name, c.DefaultSession, session.Default)
}

// call is one use of an operation, as its handler sees it. Only the dispatcher makes
// one. It lasts until the handler returns, and is not for concurrent use.
type call struct {
	Caller
	dispatcher *Dispatcher
	parts      *Parts
	operation  string
	args       json.RawMessage
	began      time.Time

	profile *configs.Profile // as it stood when the call began
	policy  *safety.Policy   // the profile's, which a run's meta.allow and its mark narrow
	run     *runs.Run        // nil unless a guest is calling
	agent   *presence.Agent  // who the operator sees making it; may be nil

	used     *session.Session // the last that it took, whose redactor covers its reply
	releases []func()         // of what it has taken, such as an agent's sessions
	pageText bool             // its result may hold text that a page wrote
	mark     confine.Cell     // of what an agent's call has used; a guest's has its run's
	entered  *session.Session // the last that has been told of its arguments
	audit    auditNotes
	steps    stepNotes
}

// require refuses the call below a permission level. The dispatcher asks for
// the operation's own; a handler asks for what depends on its arguments.
func (c *call) require(needed safety.Permission) error {
	return c.policy.Require(needed, c.operation)
}

// withholds reports whether the call is a dry run's, and so must leave out its lasting change to subject.
func (c *call) withholds(change, subject string) bool {
	return c.run != nil && c.run.Withholds(change, subject)
}

// redactor hides what may not be in the call's reply or in its records.
func (c *call) redactor() session.Redactor {
	if c.used != nil {
		return c.used.Redactor()
	}
	return session.RedactorFor(c.policy)
}

// session returns the caller's session of that name, for the length of the call; a
// guest holds it until its run ends. The empty name is the run's main session or the default one.
func (c *call) session(name string) (s *session.Session, err error) {
	if c.run != nil {
		c.audit.session = cmp.Or(name, c.run.Sessions.Main)
		s, err = c.run.Sessions.Get(c.audit.session)
	} else {
		var release func()
		c.audit.session = c.sessionNamed(name)
		if s, release, err = c.parts.Sessions.Acquire(c.Client, c.audit.session, nil); err == nil {
			c.releases = append(c.releases, release)
		}
	}
	if err == nil {
		c.used = s
		c.enter(s)
		c.long.use(s)
		c.noteStep(s)
		c.agent.Use(s)
	}
	return s, err
}

// signedInSession is session for work that sends cookies. On first use the
// session gets the profile's saved sign-in, or its run's.
func (c *call) signedInSession(name string) (*session.Session, error) {
	s, err := c.session(name)
	if err != nil {
		return nil, err
	}
	if c.run != nil {
		err = c.run.Sessions.SignIn(c.profile, s)
	} else {
		err = c.parts.SignIns.For(c.profile, c.Client).Begin(s)
	}
	c.enter(s) // it may have signed in just now
	return s, err
}

// files returns the caller's artifacts. Take the session first, so that what it has learned is not stored.
func (c *call) files() *artifacts.Files {
	scope := artifacts.Scope{Profile: c.profile, Client: c.Client, Session: c.audit.session, Redactor: c.redactor(), Marks: c}
	if c.run != nil {
		scope.Run = c.run
	}
	return c.parts.Artifacts.For(scope)
}

// requester is the caller as runs and schedules know it.
func (c *call) requester() runs.Requester {
	return runs.Requester{Client: c.Client, Profile: c.profile, Operator: c.Operator, AllProfiles: c.AllProfiles, Guest: c.run != nil, Narrow: c.Narrow}
}

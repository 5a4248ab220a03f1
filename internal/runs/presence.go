package runs

import "glovebox/internal/presence"

// Agent is who the operator sees doing what the run does. It may be nil.
func (r *Run) Agent() *presence.Agent { return r.agent }

// appear shows the run to the operator until it is done: as its agent's or, if it has none, by itself.
func (r *Run) appear() {
	r.agent = r.job.Agent
	if r.agent != nil {
		r.agent.Attach(r)
		r.leave = func() { r.agent.Detach(r) }
		return
	}
	identity := presence.Identity{Door: "Direct run", Name: r.job.Source.Name}
	if r.job.Script != nil {
		identity.Name = r.job.Script.Name
	}
	if r.job.claim != nil {
		identity.Door = "Queued run"
	}
	r.agent, r.leave = r.parts.Roster.AgentOfRun(r.Client, identity, r)
}

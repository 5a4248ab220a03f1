package mcp

import (
	"context"
	"fmt"
	"net/http"
	"time"
)

// databaseTimeout bounds what a probe or a scrape waits for the database.
const databaseTimeout = 2 * time.Second

// answerHealth says that the process lives. Restarting it would not mend a database.
func answerHealth(w http.ResponseWriter, _ *http.Request) {
	answerProbe(w, http.StatusOK, `{"status":"ok"}`)
}

// answerReadiness says whether work can be taken now. The cause goes only to the log, since anyone may ask.
func (s *Server) answerReadiness(w http.ResponseWriter, r *http.Request) {
	ctx, cancel := context.WithTimeout(r.Context(), databaseTimeout)
	defer cancel()
	if err := s.box.Parts().DB.Check(ctx); err != nil {
		s.box.Parts().Log.Warn().Err(err).Msg("not ready")
		answerProbe(w, http.StatusServiceUnavailable, `{"status":"unavailable","database":"down"}`)
		return
	}
	answerProbe(w, http.StatusOK, `{"status":"ok","database":"ok"}`)
}

func answerProbe(w http.ResponseWriter, status int, body string) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	fmt.Fprintln(w, body)
}

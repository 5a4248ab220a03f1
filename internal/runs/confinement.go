package runs

import (
	"context"
	"maps"
	"slices"

	"glovebox/internal/store"
	"glovebox/safety/confine"
)

// Mark says where all that the guest has been given may go.
func (r *Run) Mark() confine.Mark { return r.mark.Mark() }

// Narrow comes before the guest is given data that has a mark. It may be called under any lock: a guest
// acts only by calls, and [Sessions.Confine] puts the mark in force before each.
func (r *Run) Narrow(mark confine.Mark) { r.mark.Narrow(mark) }

// OutputMark is the mark of the run's record and report. Those may also quote what the host remembers of the script's earlier runs.
func (r *Run) OutputMark() confine.Mark { return r.Mark().Join(r.remembered.Mark()) }

// Confine gives the run's mark to each session that it holds, and returns once they enforce it.
func (ss *Sessions) Confine() {
	ss.confining.Lock()
	defer ss.confining.Unlock()
	mark := ss.run.Mark()
	if mark == ss.confinedTo {
		return
	}
	ss.mu.Lock()
	held := slices.Collect(maps.Values(ss.byName))
	if ss.ended {
		held = nil // they are another's by now
	}
	ss.mu.Unlock()
	for _, s := range held {
		s.Confine(mark)
	}
	ss.confinedTo = mark
}

// readMark comes after a read of the script's keys, whose mark was stored no later than they were.
func (s *State) readMark(ctx context.Context) error {
	mark, err := s.run.parts.DB.StateMark(ctx, s.of, store.MarkOfKeys)
	s.run.Narrow(mark)
	return err
}

// marked returns a write of the script's keys that first gives them the run's mark. One mark
// covers them all, since a key that is missing can say as much as one that is there.
func (s *State) marked(write func(keyWriter) error) func(*store.Tx) error {
	return func(tx *store.Tx) error {
		if err := tx.MarkState(s.of, store.MarkOfKeys, s.run.Mark()); err != nil {
			return err
		}
		if err := tx.MarkState(s.of, store.MarkOfMemory, s.run.OutputMark()); err != nil { // for the rows that it counts as done
			return err
		}
		return write(tx)
	}
}

// recall reads the mark of what the host remembers for the script: fingerprints, baselines and undelivered rows.
func (s *State) recall(ctx context.Context) error {
	mark, err := s.run.parts.DB.StateMark(ctx, s.of, store.MarkOfMemory)
	s.run.remembered.Narrow(mark)
	return err
}

// markMemory comes before the host remembers anything of a saved script's run.
func (s *State) markMemory() error {
	run := s.run
	mark := run.OutputMark()
	if s.of.Script == "" || run.IsDryRun() || mark == run.remembered.Mark() {
		return nil
	}
	return run.parts.DB.Write(context.WithoutCancel(run.ctx), func(tx *store.Tx) error { return tx.MarkState(s.of, store.MarkOfMemory, mark) })
}

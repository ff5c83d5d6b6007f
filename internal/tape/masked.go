package tape

import "maps"

// A replay sees a mask where the live run saw a key, so a check for leaks could
// pass in it. An answer that held one therefore keeps the trial's failure, and
// serves only the checks that it was made under.

const maskedFailure = "a check failed on work that held a key, which the recording masks; once that is mended, record again with EVALS_RECORD=all"

func (t *Trial) checks() (Inputs, error) {
	if t.Checks == nil {
		return SourceInputs()
	}
	return t.Checks()
}

// unseen says which of the trial's checks never saw the key that a held.
func (t *Trial) unseen(a *answer) *Stale {
	if a.SeenBy == nil {
		return nil
	}
	now, err := t.checks()
	if err != nil {
		return stale("an answer held a key, and the checks cannot be read: %v", err)
	}
	was := maps.Clone(a.SeenBy)
	maps.DeleteFunc(was, func(kind Kind, _ string) bool { return now[kind] == "" }) // the command has no Go source
	if changes := was.changes(now); len(changes) > 0 {
		return stale("an answer held a key, which a new check could not see, and %s", changes[0])
	}
	return nil
}

// pin ties a, which held a key, to how the trial that saw it ended.
func (s *saving) pin(a *answer) {
	if a.SeenBy, _ = s.checks(); len(a.SeenBy) == 0 {
		a.SeenBy = Inputs{Checks: unknown}
	}
	if s.ending.Failed {
		a.Failure = maskedFailure
	}
}

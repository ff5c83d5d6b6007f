package script

import (
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/evals/evals/internal/sys/proc"
)

const (
	maxIdle  = 16
	idleTime = 2 * time.Second
)

// A pool holds idle workers. A call never waits for a busy one, which may never finish.
type pool struct {
	mu   sync.Mutex
	idle []*worker
}

var workers pool

// take returns a worker that command started, or starts one.
func (p *pool) take(command proc.Command, name string) (*worker, error) {
	if w := p.remove(func(w *worker) bool { return w.alive() && reflect.DeepEqual(w.command, command) }); w != nil {
		w.expiry.Stop()
		return w, nil
	}
	return start(command, name)
}

func (p *pool) put(w *worker) {
	p.mu.Lock()
	defer p.mu.Unlock()
	wait := idleTime
	if len(p.idle) >= maxIdle {
		wait = 0
	}
	p.idle = append(p.idle, w)
	w.expiry = time.AfterFunc(wait, func() {
		if p.remove(func(other *worker) bool { return other == w }) != nil {
			w.end()
		}
	})
}

// remove takes out the latest worker that fits, so that spare ones expire.
func (p *pool) remove(fits func(*worker) bool) *worker {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i, w := range slices.Backward(p.idle) {
		if fits(w) {
			p.idle = slices.Delete(p.idle, i, i+1)
			return w
		}
	}
	return nil
}

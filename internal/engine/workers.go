package engine

// workers runs functions on goroutines that are used again. A new goroutine
// would spend longer growing its stack than a free case takes to grade.
// Closing it ends those that are idle.
type workers chan errand

type errand struct {
	run  func()
	done chan struct{}
}

// start runs f at once. The channel is closed when f returns or ends its goroutine.
func (w workers) start(f func()) (done <-chan struct{}) {
	first := errand{f, make(chan struct{})}
	select {
	case w <- first:
	default:
		go func() {
			for e, more := first, true; more; e, more = <-w {
				e.do()
			}
		}()
	}
	return first.done
}

func (e errand) do() {
	defer close(e.done)
	e.run()
}

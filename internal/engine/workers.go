package engine

// workers runs trials on goroutines that are used again. A new goroutine
// would spend longer growing its stack than a free case takes to grade.
// Closing it ends those that are idle.
type workers chan work

type work struct {
	run  func()
	done chan struct{}
}

// start runs f at once. The channel is closed when f returns or ends its goroutine.
func (w workers) start(f func()) (done <-chan struct{}) {
	first := work{f, make(chan struct{})}
	select {
	case w <- first:
	default:
		go func() {
			for next, more := first, true; more; next, more = <-w {
				next.do()
			}
		}()
	}
	return first.done
}

func (w work) do() {
	defer close(w.done)
	w.run()
}

package tape

import (
	"bytes"
	"regexp"
	"runtime"
	"runtime/pprof"
	"strings"
	"sync"

	"github.com/evals/evals/internal/text/lazyregexp"
)

var (
	// profiling lets a goroutine find itself in the profile, as the one that is writing it.
	profiling    sync.Mutex
	labelPattern = lazyregexp.New(`"` + regexp.QuoteMeta(trialLabel) + `": ?"([\d ]+)"`)
)

// ownTrials reads the calling goroutine's label, which only a profile shows.
func ownTrials() []string {
	profiling.Lock()
	defer profiling.Unlock()
	var profile strings.Builder
	_ = pprof.Lookup("goroutine").WriteTo(&profile, 1) // a Builder does not fail
	for record := range strings.SplitSeq(profile.String(), "\n\n") {
		if strings.Contains(record, "pprof.writeGoroutine") && strings.Contains(record, "tape.ownTrials") {
			if label := labelPattern.FindStringSubmatch(record); label != nil {
				return strings.Fields(label[1])
			}
		}
	}
	return nil
}

const mainGoroutine = "1"

func ownGoroutine() string {
	var header [32]byte
	return goroutineID(header[:runtime.Stack(header[:], false)])
}

func goroutineID(stack []byte) string {
	id, _, _ := bytes.Cut(bytes.TrimPrefix(stack, []byte("goroutine ")), []byte(" "))
	return string(id)
}

type goroutine struct {
	parent                string
	isTest, startedByTest bool
}

// A family holds the live goroutines, by id.
type family map[string]goroutine

var (
	creatorPattern = lazyregexp.New(`\ncreated by (\S+) in goroutine (\d+)`)
	testPattern    = lazyregexp.New(`^(.*/)?[^.]+\.Test([^a-z]|$)`)
)

func goroutines() family {
	var stacks []byte
	for size := 1 << 16; len(stacks) == cap(stacks); size *= 4 {
		stacks = make([]byte, size)
		stacks = stacks[:runtime.Stack(stacks, true)]
	}
	all := family{}
	for stack := range bytes.SplitSeq(stacks, []byte("\n\n")) {
		g := goroutine{isTest: bytes.Contains(stack, []byte("\ntesting.tRunner("))}
		if creator := creatorPattern.FindSubmatch(stack); creator != nil {
			g.parent = string(creator[2])
			g.startedByTest = g.parent != mainGoroutine && testPattern.Match(creator[1]) // TestMain is none
		}
		all[goroutineID(stack)] = g
	}
	return all
}

// ancestry lists id, the goroutine that started it, and so on to one that has ended.
func (f family) ancestry(id string) (line []string) {
	for ; id != ""; id = f[id].parent {
		line = append(line, id)
	}
	return line
}

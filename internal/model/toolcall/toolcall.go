// Package toolcall tells which calls in two accounts of a run are the same.
package toolcall

import (
	"encoding/json"
	"strings"

	"github.com/evals/evals/internal/text/jsonenc"
)

// Pair finds the index in listed for each index in made: by name and arguments,
// or else by name, since an agent may list them otherwise or not at all.
func Pair[Call any](listed, made []Call, parts func(Call) (name string, args json.RawMessage)) map[int]int {
	byName := func(call Call) string {
		name, _ := parts(call)
		return strings.ToLower(name)
	}
	byArgs := func(call Call) string {
		var args any
		_, raw := parts(call)
		_ = json.Unmarshal(raw, &args) // what is not JSON pairs by name
		return byName(call) + " " + jsonenc.Compact(args)
	}
	places, taken := map[int]int{}, map[int]bool{}
	for _, keyOf := range []func(Call) string{byArgs, byName} {
		free := map[string][]int{}
		for at, call := range listed {
			if key := keyOf(call); !taken[at] {
				free[key] = append(free[key], at)
			}
		}
		for i, call := range made {
			_, paired := places[i]
			if key := keyOf(call); !paired && len(free[key]) > 0 {
				at := free[key][0]
				places[i], taken[at], free[key] = at, true, free[key][1:]
			}
		}
	}
	return places
}

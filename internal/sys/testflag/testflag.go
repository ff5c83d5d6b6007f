// Package testflag reads go test's flags by name, so that importing it does not
// link package testing into a host's program.
package testflag

import "flag"

// Defined reports whether this is a test binary that has set up its flags.
func Defined() bool { return flag.Lookup("test.short") != nil }

// Value returns a flag such as "run", or "" outside a test binary.
func Value(name string) string {
	if f := flag.Lookup("test." + name); f != nil {
		return f.Value.String()
	}
	return ""
}

// IsOn reports whether a boolean flag is true.
func IsOn(name string) bool { return Value(name) == "true" }

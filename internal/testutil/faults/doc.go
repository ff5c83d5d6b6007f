// Package faults holds no code, only the tests that run the whole engine
// against what goes wrong outside it: a failing endpoint, a killed process, a
// full disk and endless output. Every reply in them is scripted.
package faults

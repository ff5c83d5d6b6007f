//go:build !evals_live

package gate

const tagged = false

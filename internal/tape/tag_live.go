//go:build evals_live

package tape

const tagged = true

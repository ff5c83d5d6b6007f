//go:build evals_live

package extend_test

func init() { live = true }

//go:build evals_live

package scriptedmodel

func init() { live = true }

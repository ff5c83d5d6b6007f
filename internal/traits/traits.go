// Package traits lets agents and judges tell the engine how to gate and record
// them, without that becoming part of their public interfaces.
package traits

// Traits describe an agent or a judge.
type Traits struct {
	// Name is how results and recordings refer to it, such as "openai".
	Name string
	// Paid is set if it calls a model. The engine then gates and records it.
	Paid bool
	// Model is the model that it was built with, which wins over the run's.
	Model string
	// Settings are the choices made for it that can change its answers. A
	// change stales recordings, so defaults, keys and addresses stay out.
	Settings map[string]string
	// Files are paths or globs, from the working directory, that its answers depend on.
	Files []string
	// Opaque is set if it reads the workspace in ways that we cannot see.
	Opaque bool
	// StandIn is set if it only imitates a model, and must be labelled so.
	StandIn bool
	// TriggersOnly is set if it can choose skills and do nothing else.
	TriggersOnly bool
}

// Of returns the traits of an agent or judge. One written by the host has only a name.
func Of(subject any) Traits {
	if described, ok := subject.(interface{ Traits() Traits }); ok {
		return described.Traits()
	}
	return Traits{Name: "host"}
}

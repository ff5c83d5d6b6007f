package lazyregexp

func All() []*Regexp { return all }

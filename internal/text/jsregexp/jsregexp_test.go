package jsregexp

import "testing"

func TestCompileTakesOnlyJavaScriptsGroups(t *testing.T) {
	for pattern, valid := range map[string]bool{
		`(?:a)(?=b)(?!c)(?<=d)(?<!e)(?<f>g)`: true,
		`(?i:a)(?-i:b)`:                      true,
		`\(?i\)[(?i)][\](?i)]`:               true,
		`(?i)a`:                              false,
		`\\(?s).`:                            false,
		`[a](?>b)`:                           false,
		`(?#note)`:                           false,
		`(?P<a>b)`:                           false,
	} {
		if _, err := Compile(pattern, ""); (err == nil) != valid {
			t.Errorf("Compile(%q): error %v, want valid = %t", pattern, err, valid)
		}
	}
}

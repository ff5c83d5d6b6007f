package lexical

import "strings"

// stopWords holds English function words, what is left of contractions, and the
// words with which any skill's description says when to use it.
var stopWords = func() map[string]bool {
	words := map[string]bool{}
	for word := range strings.FieldsSeq(`
		about above after again all already also am an and any anything are as at be because been before being below
		between both but by can could did do does doing done down during each eg either else etc even ever every few for
		from get gets getting got had has have having he her here him his how ie if in including instead into is it its
		just let like may me might more most much must my no nor not now of off on once one only onto or other our out
		over own per please same she should so some something such than that the their them then there these they this
		those through to too under until up upon us very via was we were what when whenever where whether which while
		who whom whose why will with within without would yes yet you your
		aren couldn didn doesn don hasn haven isn ll re shouldn ve wasn weren won wouldn
		ask asked asking asks help helps mention mentions need needs say says skill skills
		use used user users uses using want wants`) {
		words[word] = true
	}
	return words
}()

// stem takes the common endings off an English word, so that "creates",
// "creating" and "creation" meet. The result need not be a word.
func stem(word string) string {
	switch {
	case strings.HasSuffix(word, "ies"), strings.HasSuffix(word, "ied"):
		if len(word) > len("ties") {
			return word[:len(word)-len("ies")] + "y"
		}
		return word[:len(word)-1]
	case !strings.HasSuffix(word, "ss") && !strings.HasSuffix(word, "us"):
		word, _ = trim(word, "s", 2)
	}
	for _, ending := range []string{"ing", "ed"} {
		if root, ok := trim(word, ending, 3); ok && strings.ContainsAny(root, "aeiouy") && !strings.HasSuffix(word, "eed") {
			word = undouble(root)
			break
		}
	}
	word, _ = trim(word, "ment", 5)
	word, _ = trim(word, "ion", 5)
	word, _ = trim(word, "e", 3)
	return word
}

// trim removes ending if at least keep bytes are left.
func trim(word, ending string, keep int) (string, bool) {
	if root, ok := strings.CutSuffix(word, ending); ok && len(root) >= keep {
		return root, true
	}
	return word, false
}

// undouble turns the "debugg" of "debugging" into "debug", and leaves "add" and "install".
func undouble(root string) string {
	last := len(root) - 1
	if last >= 3 && root[last] == root[last-1] && strings.IndexByte("bdgmnprt", root[last]) >= 0 {
		return root[:last]
	}
	return root
}

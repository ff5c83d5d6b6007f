package gosource

import (
	"go/scanner"
	"go/token"
	"slices"
	"strings"
)

// directiveLayout drops what gofmt adds to a build constraint or takes from it.
var directiveLayout = strings.NewReplacer(" ", "", "\t", "", "(", "", ")", "")

// scan returns what matters in a Go file, in a form that its layout does not
// change, and its go:embed patterns. Recordings store digests of the former.
func scan(src []byte) (tokens, patterns []string) {
	var s scanner.Scanner
	s.Init(token.NewFileSet().AddFile("", -1, len(src)), src, nil, scanner.ScanComments)
	for {
		_, tok, text := s.Scan()
		switch tok {
		case token.EOF:
			return sortImports(tokens), patterns
		case token.COMMENT:
			if found := embedPatterns(text); found != nil {
				// Which variable gets which file is part of the program.
				tokens = append(tokens, "//go:embed "+strings.Join(found, " "))
				patterns = append(patterns, found...)
			} else if strings.HasPrefix(text, "//go:build ") || strings.HasPrefix(text, "//go:debug ") {
				tokens = append(tokens, directiveLayout.Replace(text))
			}
			continue
		case token.SEMICOLON:
			text = ";"
		case token.INT, token.FLOAT, token.IMAG:
			text = normalNumber(tok, text)
		case token.RPAREN, token.RBRACE, token.RBRACK:
			// These come and go with a line break before the bracket.
			for len(tokens) > 0 && (tokens[len(tokens)-1] == "," || tokens[len(tokens)-1] == ";") {
				tokens = tokens[:len(tokens)-1]
			}
		}
		if text == "" {
			text = tok.String()
		}
		tokens = append(tokens, text)
	}
}

func normalNumber(tok token.Token, text string) string {
	if tok == token.IMAG {
		text = "0" + strings.TrimLeft(text, "0_") // never the name i
	}
	return strings.ToLower(text)
}

// sortImports puts the imports in one sorted list, however they were grouped.
func sortImports(tokens []string) []string {
	start := slices.Index(tokens, "import")
	if start < 0 {
		return tokens
	}
	var imports []string
	name, end := "", start
	for ; end < len(tokens); end++ {
		text := tokens[end]
		if text == "import" || text == "(" || text == ")" || text == ";" {
			continue
		}
		if text[0] == '"' || text[0] == '`' {
			imports = append(imports, "import "+name+" "+strings.Trim(text, "\"`"))
			name = ""
		} else if name = text; text != "." && !token.IsIdentifier(text) {
			break
		}
	}
	slices.Sort(imports)
	return slices.Concat(tokens[:start], slices.Compact(imports), tokens[end:])
}

package report

import "html/template"

// CommentLimit is the most bytes that markdown for a comment should have.
const CommentLimit = commentLimit

// Code returns s as a markdown code span, where it is no markup.
func Code(s string) string { return code(s) }

// Block returns s for a page, with its line ends. The rest of a long one opens
// on request, so it cannot go in a paragraph.
func Block(s string) template.HTML { return foldedBlock(s) }

// Style returns the report's style sheet followed by more, and the content
// security policy of a page that has nothing else.
func Style(more string) (sheet template.CSS, policy string) {
	return template.CSS(style + more), "default-src 'none'; img-src data:; style-src '" + hash(style+more) + "'; base-uri 'none'; form-action 'none'"
}

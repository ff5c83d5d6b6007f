// Package pack lays a recording out on disk for review in a pull request.
//
// A recording is a JSON object whose "version" is 2, in a file somewhere below
// a .recordings folder. The file is indented, and has three notations:
//
//	{"$lines": ["a", "b"]}  the string "a\nb"
//	{"$shared": "<digest>"} the value in .recordings/.shared/<digest>.json
//	[{"$repeat": 3}, ...]   the first 3 items of the array at the same place
//	                        in the last request that had one, then the rest
//
// A key of the document that could be taken for one of these gains a "$".
//
// Only what is below a key "inputs" or "request" is shared. A recording cannot
// be read if one of its shared files is missing or damaged. Writing it again
// mends the file.
package pack

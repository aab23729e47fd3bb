// Package demo reads and writes the files in which a scene records a match. It needs no
// schema, since a file describes its own layout. docs/demo-format.md has the bytes.
//
// Users keep these files, so every later release must read version 1 as it is.
package demo

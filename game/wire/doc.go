// Package wire supports the Go code that gamewire gen writes.
//
// A schema's fields may use [Optional] and [Ref]. Generated types implement
// [Rounded], [Input], [Blended], [Positioned] and [Child]. The rest is for
// generated code, and follows docs/schema-format.md in the repository. Errors go
// to the Writer or Reader, and wrap [bitstream.ErrRange] unless a function says otherwise.
//
// Any number of goroutines may call these functions, each with its own values.
// None keeps a buffer that it is given.
package wire

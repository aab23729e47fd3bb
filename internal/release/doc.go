// Package release holds what users stored with a release, and what its clients
// send, and tests that today's code still reads it. It has no code but its tests.
//
// The samples in testdata/v1 are frozen: no flag or generator writes them, and
// testdata/v1.sha256 fails a test if one is edited.
// docs/compatibility.md gives the promises that they guard.
package release

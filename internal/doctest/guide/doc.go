// Package guide follows docs/guide.md in an empty folder, and plays the game after each step.
//
// The files, the commands and the expected output all come from the page. A listing goes to
// the last file that the paragraph before it names, and a diff changes that file. The tests
// differ from a reader in three ways: servers take free ports on loopback, this checkout
// stands in for downloads, and Unity is the stand-in in clients/tests.
package guide

// Package interop tests the TypeScript client against Go servers. It has no code of its own.
package interop

// Package interop has only tests. They run the C# client, on .NET and on Mono,
// and the game layer of the TypeScript client, on Node, against real Go servers.
// The client's half of each case is in clients/tests or clients/typescript/test.
package interop

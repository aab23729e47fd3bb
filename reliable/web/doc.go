// Package web lets browsers, and clients on networks that block UDP, connect to a
// [reliable.Endpoint] by WebSocket and WebTransport.
//
// Both carry the same sealed datagrams as UDP does, so the game sees the same
// connections, under the same keys, tokens and limits. [Listen] serves both on one
// port, with the game's page. [NewHandler] is for an HTTP server of your own.
// A scene takes a [Config] as its Web setting.
//
// A Go client takes a [Client] as its ConnectOptions.Web, and then falls back to WebSocket where
// UDP does not work. [Dial] uses WebSocket alone. Those two are all that there is under js/wasm.
//
// docs/web.md is the guide, and docs/web-format.md the standard for clients.
package web

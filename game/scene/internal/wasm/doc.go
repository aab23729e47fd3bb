// Package wasm tests that the Go client, built for js/wasm, plays from a browser.
package wasm

// Package bench holds Gamewire's benchmarks: bit fields, quantizers, packets,
// replication, scenes, and messages through netsim and through real sockets on loopback.
// On Linux it also measures a server on several cores, and with 100,000 connections.
//
//	go test -bench . ./bench
//
// The -profile flag writes cpu.pprof and mem.pprof to a directory:
//
//	go test -bench Sockets ./bench -profile profiles
//	go tool pprof -top profiles/cpu.pprof
//
// The module in bench/peers measures Gamewire beside other libraries.
package bench

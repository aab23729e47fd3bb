package bench_test

import (
	"flag"
	"runtime"
	"testing"

	"github.com/pkg/profile"
)

func TestMain(m *testing.M) {
	dir := flag.String("profile", "", "write cpu.pprof and mem.pprof to this `directory`")
	flag.Parse()
	if *dir != "" {
		// Package profile runs one mode at a time. The runtime samples allocations
		// all along, so their profile can be written once the other has stopped.
		runtime.MemProfileRate = profile.DefaultMemProfileRate
		defer func() {
			runtime.GC() // the profile is as of the last collection
			profile.Start(profile.MemProfileAllocs, profile.ProfilePath(*dir), profile.NoShutdownHook).Stop()
		}()
		defer profile.Start(profile.CPUProfile, profile.ProfilePath(*dir), profile.NoShutdownHook).Stop()
	}
	m.Run()
}

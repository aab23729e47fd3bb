package main

import (
	"fmt"
	"os"
	"regexp"
	"runtime"
)

func describeMachine() string {
	cpu := runtime.GOARCH
	info, _ := os.ReadFile("/proc/cpuinfo") // not every machine names its model there
	if model := regexp.MustCompile(`model name\s*: (.+)`).FindSubmatch(info); model != nil {
		cpu = string(model[1])
	}
	return fmt.Sprintf("%s, %d cores, Linux, %s, over loopback.", cpu, runtime.NumCPU(), runtime.Version())
}

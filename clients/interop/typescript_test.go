package interop

import (
	"path/filepath"
	"testing"

	"github.com/gamewire/gamewire/internal/toolchain"
)

// sharedCases are those of the C# client that the TypeScript client must pass too.
var sharedCases = []string{
	"TimelineAndPredictionMatchGo",
	"GoldenStreamsDecode",
	"DamagedSnapshotsFareAsInGo",
}

// typeScriptCases are for that client alone.
var typeScriptCases = map[string]func(*rig){
	"TheBattleEqualsTheServers": recordedBattle,
}

func TestTypeScript(t *testing.T) {
	program := toolchain.BundleTypeScript(t, filepath.Join(toolchain.TypeScript(t), "test", "scene", "interop.ts"), "node")
	run := func(name string, play func(*rig)) {
		t.Run(name, func(t *testing.T) { play(&rig{T: t, runtime: "node", program: program}) })
	}
	for _, name := range sharedCases {
		run(name, cases[name])
	}
	for name, play := range typeScriptCases {
		run(name, play)
	}
}

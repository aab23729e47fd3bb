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
	"SceneMatchesTheGoClientFrameByFrame",
	"SceneMessagesNeverComeEarly",
	"SceneRocketsAreDrawnToTheirEnd",
	"SceneEventsSayThatAnEntityIsGone",
	"SceneInputsThatRoundCauseNoCorrection",
	"SceneRespawnsAreJumps",
	"ScenePerfectAimAlwaysHits",
	"SceneParentsComeWithTheirChildren",
	"SceneRoomsKeepToThemselves",
	"ScenePredictionFollowsControl",
	"SceneInputsThatAreNoNumberAreDropped",
	"SceneSeatOutlastsADropOut",
	"SceneSeatOutlastsARelaunch",
	"SceneSeatEndsByBanKickOrAbsence",
	"SceneSpectatorsOnlyWatch",
	"ScenePredictedSpawnsAreTakenOrWithdrawn",
	"SceneFramesOutlastExceptions",
	"SceneDemosPlayAsInGo",
	"SceneDemosWithFaultsFareAsInGo",
	"SceneDemosOfAnOlderSchemaPlay",
}

// typeScriptCases are for that client alone.
var typeScriptCases = map[string]func(*rig){
	"TheBattleEqualsTheServers": recordedBattle,
	"SceneOutlastsAHiddenTab":   hiddenTab,
	"SceneIsPlayedOverTheWeb":   playOverWeb,
}

var typeScriptSchemas = map[string]string{
	"internal/duel":                        "../../../typescript/test/messages",
	"internal/depot":                       "../../../typescript/test/scene/depot",
	"../../internal/schema/evolving/third": "../../../../clients/typescript/test/scene/third",
}

func TestTypeScript(t *testing.T) {
	program := toolchain.BundleTypeScript(t, filepath.Join(toolchain.TypeScript(t), "test", "scene", "interop.ts"), "node")
	t.Run("SchemasAreFresh", func(t *testing.T) {
		t.Parallel()
		requireFreshSchemas(t, filepath.Join(toolchain.BuildGo(t, "../../cmd/gamewire"), "gamewire"), "--typescript", typeScriptSchemas)
	})
	run := func(name string, play func(*rig)) {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			play(&rig{T: t, runtime: "node", program: program})
		})
	}
	for _, name := range sharedCases {
		run(name, cases[name])
	}
	for name, play := range typeScriptCases {
		run(name, play)
	}
}

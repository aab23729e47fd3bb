package interop

import (
	"path/filepath"
	"slices"
	"sync"
	"testing"

	"github.com/gamewire/gamewire/internal/toolchain"
)

const monoOnly = "ADomainReloadTellsTheServer"

// alwaysOnMono are quick cases that reach much of the library, since Mono finds a missing method only when it comes to it.
var alwaysOnMono = []string{monoOnly, "SceneParentsComeWithTheirChildren", "SceneDemosOfAnOlderSchemaPlay"}

// cases run on .NET, and in a long run on Mono too. Most of them wait for a slow link, so all run at once.
var cases = map[string]func(*rig){
	"CryptographyMatchesTheRFCs":           alone("vectors"),
	"CryptographyMatchesGo":                cryptographyMatchesGo,
	"GoldenPacketsDecode":                  alone("golden", "file="+filepath.Join(toolchain.Root(), "reliable/internal/conformance/testdata/golden.txt")),
	"SettingsAreChecked":                   alone("settings"),
	"HandshakeFollowsTheStandard":          alone("handshake"),
	"SessionFollowsTheStandard":            alone("scripted"),
	"ResizableSessionFollowsTheStandard":   alone("resizable"),
	"SimulatedLinksAreUsedWell":            alone("simulated"),
	"HardLinksHoldAgainstGo":               hardLinks,
	"OrderedMessagesCrossWrapsAndSockets":  marathon,
	"EveryModeKeepsItsPromise":             everyMode,
	"EachRefusalHasItsOwnCause":            refusals,
	"EachEndHasItsOwnReason":               ends,
	"ATicketReturnsToAHeldSeat":            returns,
	"IPv6Works":                            overIPv6,
	"ANameIsTriedAtEachAddress":            byName,
	"JunkIsDropped":                        amidJunk,
	"AGameMayStopPolling":                  stall,
	"UploadsShowProgressAndCanBeCancelled": upload,
	"SteadyStateMakesNoGarbageOnAnyThread": garbage,
	"TenMinutesOfPlayLeakNothing":          alone("endurance"),
	"FaultsAreSurvivedOrNamed":             faults,
	"ASuspendedAppResumesOrLearnsOfTheEnd": suspension,
	"AQuittingPlayerStopsItsThreads":       quit,
	"ACollectedConnectionCloses":           collected,
	monoOnly:                               reload,

	// WebSocket. A pumped driver is a WebGL build's, here on the runtime's own WebSocket.
	"LosslessRulesHold":                 alone("lossless"),
	"FallingBackFollowsTheStandard":     alone("fallback"),
	"AConnectionMovesBetweenCarriers":   roamOnLoopback,
	"AWebSocketAloneIsReopened":         webSocketAlone("thread"),
	"APumpedWebSocketIsReopened":        webSocketAlone("pumped"),
	"AnHTTPSAddressNeedsATrustedServer": overTLS,
	"EachWebRefusalHasItsOwnCause":      webRefusals,
	"ALoopbackAddressPassesNoProxy":     loopbackPassesNoProxy,
	"SceneSeatOutlastsAHiddenPumpedTab": hiddenPumpedTab,

	// The game layer.
	"TheExamplesInTheDocsHold":           alone("formats"),
	"TimelineAndPredictionMatchGo":       parity,
	"GoldenStreamsDecode":                goldenStreams,
	"DamagedSnapshotsFareAsInGo":         damagedStreams,
	"NewModelsMakeNoGarbage":             newModels,
	"TheBattleEqualsTheServers":          battle,
	"MessagesAndRequestsGoBothWays":      talk,
	"ACallbackThatThrowsHidesNoClose":    throwingCallbacks,
	"AWrongSchemaIsRefusedByName":        wrongSchema,
	"AnOlderClientPlaysOnANewerServer":   olderClient,
	"ANewerClientMayDialAsAnOlder":       newerClient,
	"ClientsOfEachVersionShareAWorld":    oneWorld,
	"TheWholeStackWorksWithoutGarbage":   match,
	"TheUnitySampleShowsTheServersCubes": sample,

	// Scenes.
	"SceneMatchesTheGoClientFrameByFrame":     inTurn(sceneParity),
	"SceneMessagesNeverComeEarly":             inTurn(messagesNeverComeEarly),
	"SceneRocketsAreDrawnToTheirEnd":          inTurn(rocketsAreDrawnToTheirEnd),
	"SceneEventsSayThatAnEntityIsGone":        inTurn(eventsOfTheGone),
	"SceneInputsThatRoundCauseNoCorrection":   inTurn(roundedInputs),
	"SceneRespawnsAreJumps":                   inTurn(respawns),
	"ScenePerfectAimAlwaysHits":               inTurn(perfectAim),
	"SceneParentsComeWithTheirChildren":       inTurn(parentsAndChildren),
	"SceneRoomsKeepToThemselves":              inTurn(roomMoves),
	"ScenePredictionFollowsControl":           inTurn(handOver),
	"SceneInputsThatAreNoNumberAreDropped":    inTurn(inputsThatAreNoNumber),
	"SceneSeatOutlastsADropOut":               inTurn(dropOut),
	"SceneSeatOutlastsARelaunch":              inTurn(relaunch),
	"SceneSeatEndsByBanKickOrAbsence":         inTurn(seatEnds),
	"SceneSpectatorsOnlyWatch":                inTurn(spectator),
	"ScenePredictedSpawnsAreTakenOrWithdrawn": inTurn(predictedSpawns),
	"SceneFramesOutlastExceptions":            inTurn(throwingHandlers),
	"SceneFramesMakeNoGarbage":                inTurn(steadyFrames),
	"SceneDemosPlayAsInGo":                    inTurn(demoParity),
	"SceneDemosWithFaultsFareAsInGo":          inTurn(faultyDemos),
	"SceneDemosOfAnOlderSchemaPlay":           inTurn(oldDemo),
	"SceneRefusesMistakesAndMalformedFrames":  alone("scene-guards"),
	"SceneObjectsOutlastARedialOverUDP":       redialOverUDP,
}

// alone makes a case that needs no server.
func alone(name string, args ...string) func(*rig) {
	return func(r *rig) { r.compute(name, args...) }
}

// computing makes such cases take turns, so that they do not starve those that run against a clock.
var computing sync.Mutex

// inTurn makes such a case of one that runs in virtual time.
func inTurn(run func(*rig)) func(*rig) {
	return func(r *rig) {
		if r.runtime != "node" { // whose one case with a clock has no deadline to miss
			computing.Lock()
			defer computing.Unlock()
		}
		run(r)
	}
}

func (r *rig) compute(name string, args ...string) {
	computing.Lock()
	defer computing.Unlock()
	if out := r.start(name, args...).wait(); out != "" {
		r.Log(out)
	}
}

func TestCSharp(t *testing.T) {
	program := filepath.Join(toolchain.BuildCSharp(t, "../tests/Interop.csproj"), "Interop.dll")
	command := filepath.Join(toolchain.BuildGo(t, "../../cmd/gamewire", "../../examples/unity"), "gamewire")
	requireFreshSchemas(t, command, "--csharp", csharpSchemas)

	var running sync.WaitGroup
	for _, runtime := range []string{"dotnet", "mono"} {
		for name, run := range cases {
			running.Go(func() {
				t.Run(name+"/"+runtime, func(t *testing.T) {
					if runtime == "mono" && !slices.Contains(alwaysOnMono, name) {
						toolchain.OnlyLong(t)
					}
					toolchain.Find(t, runtime)
					run(&rig{T: t, runtime: runtime, program: program, command: command})
				})
			})
		}
	}
	running.Wait()
}

package cases

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/perf/benchfmt"

	"github.com/gamewire/gamewire/bench/peers/internal/release"
	"github.com/gamewire/gamewire/bench/peers/internal/results"
)

// slowRounds is the most rounds of a case whose every turn takes half a minute or more.
const slowRounds = 3

// A rowFigures holds one turn's figures, by row and then by column key.
type rowFigures map[string]map[string]float64

// A duel measures one program as built from the checkout and from the release, in turns.
type duel struct {
	build func(release.Tree, context.Context, string) (string, error)
	// folder holds the program, and shared is a file that both are built with, if any.
	folder, shared string
	args           []string
	parse          func(printed string) (rowFigures, error)
}

// run gives the table a row for each that parse finds. For each key it has
// today's figure, the release's as key_release, and their ratio as key_ratio.
func (d duel) run(table *results.Table, commit string, rounds int) error {
	ctx := context.Background()
	trees, err := release.Unpack(ctx, ".", commit)
	if err != nil {
		return err
	}
	defer trees.Remove()
	if d.shared != "" {
		if err := trees.Share(d.shared); err != nil {
			return err
		}
	}
	type side struct{ suffix, dir, program string }
	var sides []side
	for suffix, tree := range map[string]release.Tree{"": trees.Today, "_release": trees.Release} {
		program, err := d.build(tree, ctx, d.folder)
		if err != nil {
			return err
		}
		sides = append(sides, side{suffix, tree.Dir, program})
	}

	rows := map[string]results.Rounds{}
	for range rounds {
		for _, s := range sides {
			printed, err := release.Output(ctx, s.dir, s.program, d.args...)
			if err != nil {
				return err
			}
			turn, err := d.parse(printed)
			if err != nil {
				return err
			}
			record(rows, turn, s.suffix)
		}
		slices.Reverse(sides)
	}
	table.Rows = compareWithRelease(rows)
	return nil
}

func record(rows map[string]results.Rounds, turn rowFigures, suffix string) {
	for name, figures := range turn {
		if rows[name] == nil {
			rows[name] = results.Rounds{}
		}
		for key, figure := range figures {
			rows[name].Add(key+suffix, figure)
		}
	}
}

func compareWithRelease(rows map[string]results.Rounds) (compared []results.Row) {
	for _, name := range slices.Sorted(maps.Keys(rows)) {
		r := rows[name]
		for _, key := range slices.Collect(maps.Keys(r)) {
			r.Compare(key+"_ratio", r[key], r[key+"_release"], results.Ratio)
		}
		compared = append(compared, r.Row(name))
	}
	return compared
}

// besideRelease returns the columns of one figure: today's, the release's and their ratio.
func besideRelease(key, heading string, decimals int) []results.Column {
	return []results.Column{column(key, heading, decimals), column(key+"_release", "release", decimals), column(key+"_ratio", "ratio", 2)}
}

// benchmark returns a duel of the benchmarks in a file of package bench.
func benchmark(file, pattern, benchtime string) duel {
	return duel{
		build:  release.Tree.BuildTests,
		folder: "bench",
		shared: "bench/" + file,
		args:   []string{"-test.run=^$", "-test.bench=" + pattern, "-test.benchtime=" + benchtime},
		parse:  parseBenchmarks,
	}
}

// parseBenchmarks names each row after its sub-benchmark, and each figure after its unit.
func parseBenchmarks(printed string) (rowFigures, error) {
	rows := rowFigures{}
	for reader := benchfmt.NewReader(strings.NewReader(printed), ""); reader.Scan(); {
		result, ok := reader.Result().(*benchfmt.Result)
		if !ok {
			continue
		}
		figures := map[string]float64{}
		for _, v := range result.Values {
			if v.OrigUnit != "" {
				figures[v.OrigUnit] = v.OrigValue
			} else {
				figures[v.Unit] = v.Value
			}
		}
		_, parts := result.Name.Parts()
		parts = slices.DeleteFunc(parts, func(part []byte) bool { return part[0] != '/' }) // GOMAXPROCS
		rows[strings.TrimPrefix(string(slices.Concat(parts...)), "/")] = figures
	}
	if len(rows) == 0 {
		return nil, fmt.Errorf("no benchmark ran:\n%s", printed)
	}
	return rows, nil
}

func smallMessages(t trial) (results.Table, error) {
	table := results.Table{
		Title:   "Small messages from Send to Poll, on netsim, beside the release",
		Columns: besideRelease("ns/message", "ns a message", 0),
	}
	err := benchmark("virtual_test.go", "^BenchmarkNetsim$/./16x32B", "200ms").run(&table, t.release, t.rounds)
	for _, row := range table.Rows {
		table.Check(row.Name, "ns/message_ratio", "Time / the release's: "+row.Name, results.AtMost, 0.5)
	}
	return table, err
}

func replication(t trial) (results.Table, error) {
	table := results.Table{
		Title:   "Replicating 50 rooms of 32, beside the release",
		Columns: slices.Concat(besideRelease("cores", "Cores", 3), besideRelease("B/client", "Bytes a client a tick", 1)),
	}
	err := benchmark("replicate_test.go", "^BenchmarkReplicateRooms$", "1000x").run(&table, t.release, min(t.rounds, slowRounds))
	for _, row := range table.Rows {
		table.Check(row.Name, "cores_ratio", "CPU / the release's: "+row.Name, results.AtMost, 0.5)
		table.Check(row.Name, "B/client_ratio", "Bytes / the release's: "+row.Name, results.AtMost, 1)
	}
	return table, err
}

const arenaRow = "arena"

func arena(t trial) (results.Table, error) {
	table := results.Table{
		Title: fmt.Sprintf("The arena with %d bots, beside the release", t.clients),
		Columns: slices.Concat(
			besideRelease("cores", "Cores", 2), besideRelease("resident", "Resident, MB", 0),
			besideRelease("down", "A player's packets/s down", 1)[:2], besideRelease("up", "up", 1)[:2],
		),
	}
	soak := duel{
		build:  release.Tree.Build,
		folder: "examples/arena",
		args:   []string{"-soak", "40s", "-bots", strconv.Itoa(t.clients)},
		parse:  parseSoak,
	}
	err := soak.run(&table, t.release, min(t.rounds, slowRounds))
	table.Check(arenaRow, "cores_ratio", "CPU / the release's", atSize(t, roomClients, results.AtMost), 0.65)
	table.Check(arenaRow, "resident", "Resident memory, MB", atSize(t, roomClients, results.AtMost), 100)
	return table, err
}

// parseSoak reads the line of totals that the arena prints after a soak.
func parseSoak(printed string) (rowFigures, error) {
	_, totals, _ := strings.Cut(printed, "in all")
	var battles, fighting, onTime, cores, heap, resident, bytesDown, down, bytesUp, up float64
	_, err := fmt.Sscanf(totals, " %f %f %f%% %f %f %f %f %f, %f %f",
		&battles, &fighting, &onTime, &cores, &heap, &resident, &bytesDown, &down, &bytesUp, &up)
	if err != nil {
		return nil, fmt.Errorf("the soak printed no totals: %w\n%s", err, printed)
	}
	return rowFigures{arenaRow: {"cores": cores, "resident": resident, "down": down, "up": up}}, nil
}

// Command sizes prints what a recording costs as protobuf snapshots, with and
// without zstd, beside what game/replicate sends.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/gamewire/gamewire/internal/recording"
	"github.com/gamewire/gamewire/internal/replay"
	"github.com/gamewire/gamewire/netsim"
)

// A family is how to play the recordings whose names start alike.
type family struct {
	prefix       string
	hz           float64
	rtt          time.Duration
	columns      string // empty for all
	hundredths   string // the columns that are rounded to 0.01
	rotationBits int
}

var families = []family{
	{"rl-", 21.5, 100 * time.Millisecond, "x y z qx qy qz qw vx vy vz wx wy wz sleeping", "x y z vx vy vz wx wy wz", 18},
	{"q3-", 30, 20 * time.Millisecond, "", "", 0},
	{"crowd-", 25, 100 * time.Millisecond, "", "x y", 0},
}

func main() {
	dir := flag.String("recordings", "", "a `folder` of the recordings that docs/replay.md names; without it, only the built-in battle")
	flag.Parse()
	log.SetFlags(0)
	if err := run(*dir); err != nil {
		log.Fatal(err)
	}
}

func run(dir string) error {
	fmt.Println("| Bytes a tick | Protobuf | zstd | zstd, dictionary | Deltas, zstd, dictionary | Gamewire, plain | Gamewire |")
	fmt.Println("|---|---|---|---|---|---|---|")
	battle, err := replay.Battle(2000, 20)
	if err != nil {
		return err
	}
	if err := compare("battle", battle, replay.BattlePrecision(), 20, 100*time.Millisecond); err != nil || dir == "" {
		return err
	}
	files, err := os.ReadDir(dir)
	if err != nil {
		return err
	}
	for _, f := range families {
		for _, file := range files {
			if !strings.HasPrefix(file.Name(), f.prefix) {
				continue
			}
			if err := f.compare(filepath.Join(dir, file.Name())); err != nil {
				return err
			}
		}
	}
	return nil
}

func (f family) compare(path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	var columns []string
	if f.columns != "" {
		columns = strings.Fields(f.columns)
	}
	rec, err := recording.Read(file, path, recording.Choice{Only: columns})
	if err != nil {
		return err
	}
	precision := replay.Precision{RotationBits: f.rotationBits}
	for column := range strings.FieldsSeq(f.hundredths) {
		precision.Steps = append(precision.Steps, replay.Step{Column: column, Size: 0.01})
	}
	name, _, _ := strings.Cut(filepath.Base(path), ".")
	return compare(name, rec, precision, f.hz, f.rtt)
}

func compare(name string, rec *recording.Recording, p replay.Precision, hz float64, rtt time.Duration) error {
	scene, err := replay.NewScene(rec, p)
	if err != nil {
		return err
	}
	whole, deltas := snapshots(scene, 0), snapshots(scene, 1+int(rtt.Seconds()*hz))
	sizes := []float64{meanSize(whole)}
	for _, c := range []struct {
		messages   [][]byte
		dictionary bool
	}{{whole, false}, {whole, true}, {deltas, true}} {
		size, err := compressedSize(c.messages, c.dictionary)
		if err != nil {
			return err
		}
		sizes = append(sizes, size)
	}
	for _, plain := range []bool{true, false} {
		link := netsim.Link{Delay: rtt / 2}
		result, err := replay.Run(context.Background(), scene, replay.Options{Hz: hz, Clients: 1, Seed: 1, Up: link, Down: link, Plain: plain})
		if err != nil {
			return err
		}
		if result.Mismatches > 0 {
			return result.FirstMismatch
		}
		sizes = append(sizes, result.StateBytesPerTick)
	}
	fmt.Printf("| `%s` |", name)
	for _, size := range sizes {
		fmt.Printf(" %.1f |", size)
	}
	fmt.Println()
	return nil
}

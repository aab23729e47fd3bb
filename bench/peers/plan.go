package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/gamewire/gamewire/bench/peers/internal/cases"
	"github.com/gamewire/gamewire/bench/peers/internal/release"
	"github.com/gamewire/gamewire/bench/peers/internal/results"
)

// A plan is what the command line asks for.
type plan struct {
	cases   []cases.Case
	options cases.Options
	out     string
	merge   bool
}

func parsePlan(args []string, help io.Writer) (p plan, err error) {
	flags := flag.NewFlagSet("peers", flag.ContinueOnError)
	flags.SetOutput(help)
	names := flags.String("cases", "", "`names` of cases, with commas; none only redraws, with -merge (default all)")
	contenders := flags.String("contenders", "", "`names` of contenders, with commas (default all)")
	clients := flags.String("clients", "", "client `counts`, with commas (default each case's own)")
	flags.IntVar(&p.options.Rounds, "rounds", 9, "rounds for each contender")
	flags.StringVar(&p.options.ProfileDir, "cpuprofile", "", "`directory` for a CPU profile of each Gamewire server")
	flags.StringVar(&p.options.Release, "release", release.Commit, "the `commit` that contender \"release\" is built from")
	flags.StringVar(&p.out, "out", "", "`directory` for results.json, results.md and the charts")
	flags.BoolVar(&p.merge, "merge", false, "keep the results in -out that this run does not measure again")
	flags.Usage = func() {
		flags.PrintDefaults()
		fmt.Fprintln(help, "\nCases and their contenders:")
		for _, c := range cases.All {
			fmt.Fprintf(help, "  %-9s %s\n", c.Name, strings.Join(c.Contenders, " "))
		}
	}
	switch err := flags.Parse(args); {
	case err != nil:
		return p, err
	case flags.NArg() > 0:
		return p, fmt.Errorf("unexpected %q; choose cases with -cases", flags.Arg(0))
	case p.options.Rounds < 1:
		return p, errors.New("-rounds must be 1 or more")
	case p.merge && p.out == "":
		return p, errors.New("-merge needs -out, the directory of the earlier results")
	}
	for _, text := range split(*clients) {
		n, err := strconv.Atoi(text)
		if err != nil || n < 1 || n > maxClients {
			return p, fmt.Errorf("-clients %s is not a number from 1 to %d", text, maxClients)
		}
		p.options.Clients = append(p.options.Clients, n)
	}
	p.options.Contenders = split(*contenders)
	if *names == "none" {
		if !p.merge {
			return p, errors.New("-cases none needs -merge and -out, the results to redraw")
		}
		return p, nil
	}
	return p, p.choose(split(*names))
}

// maxClients is within the ports that Linux hands out.
const maxClients = 25000

func split(list string) []string {
	return strings.FieldsFunc(list, func(r rune) bool { return r == ',' })
}

// choose keeps the named cases that have a wanted contender.
func (p *plan) choose(names []string) error {
	for _, name := range names {
		if !slices.ContainsFunc(cases.All, func(c cases.Case) bool { return c.Name == name }) {
			return fmt.Errorf("there is no case %q; -help lists them", name)
		}
	}
	for _, c := range cases.All {
		if (len(names) == 0 || slices.Contains(names, c.Name)) && len(c.Chosen(p.options)) > 0 {
			p.cases = append(p.cases, c)
		}
	}
	for _, name := range p.options.Contenders {
		if !slices.ContainsFunc(p.cases, func(c cases.Case) bool { return slices.Contains(c.Contenders, name) }) {
			return fmt.Errorf("no chosen case can run contender %q; -help lists them, and ENet needs -tags enet", name)
		}
	}
	return nil
}

// prepare makes the directories, and returns the results to add to.
func (p *plan) prepare() (results.Results, error) {
	for _, dir := range []string{p.out, p.options.ProfileDir} {
		if err := os.MkdirAll(filepath.Clean(dir), 0o777); err != nil {
			return results.Results{}, err
		}
	}
	if p.merge {
		return results.Load(p.out)
	}
	return results.Results{}, nil
}

func (p *plan) save(r *results.Results) error {
	if p.out == "" || len(r.Tables) == 0 {
		return nil
	}
	return r.Save(p.out)
}

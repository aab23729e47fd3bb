package netsim

import (
	"errors"
	"fmt"
	"strings"
)

// ParseLinks reads a client's pair of links from text: out is the way up to the
// server, and in the way down. The text is a preset, settings, or a preset and
// then settings that override it, separated by commas:
//
//	rtt=100ms,jitter=5ms,loss=5%
//	lte,loss=2%,up.rate=1mbit
//
// The settings are delay, jitter, fade and queue (durations); loss, duplicate,
// reorder and corrupt (5% or 0.05); burst (packets); rate (500kbit, 10mbit,
// 1gbit) and mtu (bytes). Each sets the [Link] field of that name in both
// directions, or in one if prefixed with "up." or "down.". The setting rtt
// gives each direction half as its delay. Of burst and fade, the later replaces
// the earlier. Empty text means perfect links.
func ParseLinks(text string) (out, in Link, err error) {
	var p linkPair
	if err := p.parse(text); err != nil {
		return Link{}, Link{}, fmt.Errorf("netsim: link %w", err)
	}
	for _, l := range []Link{p.up, p.down} {
		if l.Jitter > l.Delay {
			return Link{}, Link{}, fmt.Errorf(
				"netsim: link jitter of %v exceeds the one-way delay of %v; lower jitter, or set rtt to at least %v",
				l.Jitter, l.Delay, 2*l.Jitter)
		}
	}
	return p.up, p.down, nil
}

// A linkPair is the state of a parse.
type linkPair struct {
	up, down Link
}

func (p *linkPair) parse(text string) error {
	first := true
	for item := range strings.SplitSeq(text, ",") {
		item = strings.TrimSpace(item)
		if item == "" {
			continue
		}
		name, value, isSetting := strings.Cut(item, "=")
		name = strings.ToLower(strings.TrimSpace(name))
		var err error
		if isSetting {
			err = p.set(name, strings.TrimSpace(value))
		} else {
			err = p.loadPreset(name, first)
		}
		if err != nil {
			return fmt.Errorf("%.60q: %w", item, err)
		}
		first = false
	}
	return nil
}

func (p *linkPair) loadPreset(name string, first bool) error {
	for _, preset := range presets() {
		if preset.name != name {
			continue
		}
		if !first {
			return errors.New("a preset would undo what comes before it; put it first")
		}
		return p.parse(preset.settings)
	}
	if !first && name[0] >= '0' && name[0] <= '9' {
		return errors.New("a comma separates settings; write name=value, with a point in decimals")
	}
	return fmt.Errorf("no such preset; use %s, or settings such as rtt=100ms,loss=5%%", strings.Join(Presets(), ", "))
}

func (p *linkPair) set(name, value string) error {
	if field, ok := strings.CutPrefix(name, "up."); ok {
		return p.up.set(field, value)
	}
	if field, ok := strings.CutPrefix(name, "down."); ok {
		return p.down.set(field, value)
	}
	if name == "rtt" {
		rtt, err := parseDuration(value)
		p.up.Delay, p.down.Delay = rtt/2, rtt-rtt/2
		return err
	}
	if err := p.up.set(name, value); err != nil {
		return err
	}
	return p.down.set(name, value)
}

// set gives one field its value from text.
func (l *Link) set(field, value string) error {
	var err error
	switch field {
	case "delay":
		l.Delay, err = parseDuration(value)
	case "jitter":
		l.Jitter, err = parseDuration(value)
	case "queue":
		l.Queue, err = parseDuration(value)
	case "loss":
		l.Loss, err = parseShare(value)
	case "duplicate":
		l.Duplicate, err = parseShare(value)
	case "reorder":
		l.Reorder, err = parseShare(value)
	case "corrupt":
		l.Corrupt, err = parseShare(value)
	case "burst":
		l.Burst, err = parseBurst(value)
		l.Fade = 0
	case "fade":
		l.Fade, err = parseDuration(value)
		l.Burst = 0
	case "rate":
		l.Rate, err = parseRate(value)
	case "mtu":
		l.MTU, err = parseMTU(value)
	case "rtt":
		err = errors.New("a round trip has no direction; use rtt, or up.delay and down.delay")
	default:
		err = errors.New("no such setting; use rtt, delay, jitter, loss, burst, fade, duplicate, reorder, corrupt, rate, queue or mtu")
	}
	return err
}

package netsim

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode"
)

func parseDuration(text string) (time.Duration, error) {
	d, err := time.ParseDuration(strings.ToLower(strings.ReplaceAll(text, " ", "")))
	if err != nil || d < 0 || d > maxLinkTime {
		return 0, errors.New("expected a duration from 0 to 24h with its unit, such as 50ms")
	}
	return d, nil
}

// parseNumber reads a number and reports whether it lies in [0, limit].
func parseNumber(text string, limit float64) (float64, bool) {
	x, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	return x, err == nil && x >= 0 && x <= limit
}

// parseShare reads a probability. A bare 1 is refused: it would mean all
// packets, and more likely stands for 1%.
func parseShare(text string) (float64, error) {
	if percent, ok := strings.CutSuffix(text, "%"); ok {
		if x, ok := parseNumber(percent, 100); ok {
			return x / 100, nil
		}
	} else if x, ok := parseNumber(text, 1); ok && x < 1 {
		return x, nil
	}
	return 0, errors.New("expected a percentage up to 100%, such as 5%, or a fraction below 1, such as 0.05")
}

func parseBurst(text string) (float64, error) {
	x, ok := parseNumber(text, maxBurst)
	if !ok || x > 0 && x < 1 {
		return 0, errors.New("expected the mean number of packets lost in a row, 1 or more, or 0 for independent losses")
	}
	return x, nil
}

func parseMTU(text string) (int, error) {
	size, err := strconv.ParseUint(text, 10, 16)
	if err != nil {
		return 0, errors.New("expected the largest payload in bytes, up to 65535, or 0 for no limit")
	}
	return int(size), nil
}

// parseRate reads bits a second: a number, a decimal prefix and a unit, the
// last two optional. Anything under 1 kbit/s is taken for a forgotten prefix.
func parseRate(text string) (int64, error) {
	number := strings.TrimRightFunc(text, func(r rune) bool { return unicode.IsLetter(r) || r == '/' })
	unit, scale := text[len(number):], 1.0
	if unit != "" {
		if i := strings.IndexByte("kmgKMG", unit[0]); i >= 0 {
			unit, scale = unit[1:], math.Pow10(3*(i%3+1))
		}
	}
	inBits := unit == "" || unit == "bps" || unit == "b/s" || // Bps and B/s are bytes
		strings.EqualFold(unit, "bit") || strings.EqualFold(unit, "bit/s")
	x, ok := parseNumber(number, 1e12/scale)
	if !ok || !inBits || x > 0 && x*scale < 1000 {
		return 0, errors.New("expected bits a second from 1kbit to 1000gbit, such as 10mbit, or 0 for unlimited")
	}
	return int64(math.Round(x * scale)), nil
}

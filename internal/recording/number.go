package recording

import (
	"errors"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Why a cell is not a number.
var (
	errNotNumber = errors.New("is not a number")
	errTooLarge  = errors.New("is out of the range that 64 bits hold exactly")
	errTooSmall  = errors.New("is too close to zero for 64 bits to hold")
)

// minNormal is the smallest float64 that has all its digits.
const minNormal = 0x1p-1022

// A notation is the decimal mark of a file, '.' or ','. The other of the two
// may group thousands, as may spaces and apostrophes.
type notation byte

func (n notation) other() notation { return '.' + ',' - n }

// parse reads a cell. It reports whether the other mark grouped its digits.
func (n notation) parse(cell string) (v number, grouped bool, err error) {
	s, negative := cutSign(cell)
	if s == "" {
		return number{}, false, errNotNumber
	}
	if len(s) < 19 && countDigits(s) == len(s) {
		v, err = parseInteger(s, 10, negative) // the common case, which cannot overflow
		return v, false, err
	}
	if !isDigit(s[0]) && s[0] != byte(n) {
		v, err = parseWord(s, negative)
		return v, false, err
	}
	if len(s) > 2 && s[0] == '0' && s[1]|0x20 == 'x' {
		v, err = parseInteger(s[2:], 16, negative)
		return v, false, err
	}
	grouped = strings.IndexByte(s, byte(n.other())) >= 0
	s = n.ungroup(s)
	if strings.IndexByte(s, byte(n.other())) >= 0 || strings.IndexByte(s, '_') >= 0 {
		return number{}, false, errNotNumber
	}
	v, err = parseDecimal(strings.Replace(s, ",", ".", 1), negative)
	return v, grouped && err == nil, err
}

func cutSign(s string) (rest string, negative bool) {
	switch sign, size := utf8.DecodeRuneInString(s); sign {
	case '-', '\u2212', '\u2013': // hyphen, minus sign, en dash
		return s[size:], true
	case '+':
		return s[size:], false
	}
	return s, false
}

// ungroup removes the marks between groups of three digits. It leaves s alone
// if its groups are of any other size.
func (n notation) ungroup(s string) string {
	lead := countDigits(s)
	if lead == 0 || lead > 3 || s[0] == '0' {
		return s
	}
	digits, rest := s[:lead], s[lead:]
	for {
		mark, size := utf8.DecodeRuneInString(rest)
		if mark != rune(n.other()) && !strings.ContainsRune(" '\u00a0\u2009\u2019\u202f", mark) {
			if len(digits) == lead {
				return s
			}
			return digits + rest
		}
		if rest = rest[size:]; countDigits(rest) != 3 {
			return s
		}
		digits, rest = digits+rest[:3], rest[3:]
	}
}

func parseDecimal(s string, negative bool) (number, error) {
	whole, fraction, _ := strings.Cut(s, ".")
	if whole != "" && countDigits(whole) == len(whole) && strings.Trim(fraction, "0") == "" {
		if v, err := parseInteger(whole, 10, negative); err == nil {
			return v, nil
		}
	}
	v, err := strconv.ParseFloat(s, 64)
	if err != nil {
		return number{}, numberError(err)
	}
	// Out here the nearest float64 may be a whole unit away, or have few digits
	// left. It will do only if it is what was printed.
	if v >= maxExact || v < minNormal {
		switch digits := significant(s); {
		case digits == "", v > 0 && printsAs(v, digits):
		case v < minNormal:
			return number{}, errTooSmall
		default:
			return parseWhole(digits, v, negative)
		}
	}
	if negative {
		v = -v
	}
	return floatNumber(v), nil
}

// significant returns a decimal's digits, without the zeros at either end.
func significant(s string) string {
	if i := strings.IndexAny(s, "eE"); i >= 0 {
		s = s[:i]
	}
	return strings.Trim(strings.Replace(s, ".", "", 1), "0")
}

// printsAs reports whether v has these digits, at its shortest or at their length.
func printsAs(v float64, digits string) bool {
	return significant(strconv.FormatFloat(v, 'e', -1, 64)) == digits ||
		significant(strconv.FormatFloat(v, 'e', len(digits)-1, 64)) == digits
}

// parseWhole returns the integer that has these significant digits and rounds to v.
func parseWhole(digits string, v float64, negative bool) (number, error) {
	for ; ; digits += "0" {
		whole, err := strconv.ParseUint(digits, 10, 64)
		if err != nil {
			return number{}, errTooLarge
		}
		if float64(whole) == v {
			return parseInteger(digits, 10, negative)
		}
	}
}

func parseInteger(digits string, base int, negative bool) (number, error) {
	v, err := strconv.ParseUint(digits, base, 64)
	switch {
	case err != nil:
		return number{}, numberError(err)
	case negative && v == 0:
		return floatNumber(math.Copysign(0, -1)), nil
	case negative && v > 1<<63:
		return number{}, errTooLarge
	case negative:
		return number{Int, -v}, nil
	case v > math.MaxInt64:
		return number{Uint, v}, nil
	}
	return number{Int, v}, nil
}

// parseWord reads the numbers that are spelled without digits.
func parseWord(s string, negative bool) (number, error) {
	switch word := strings.ToLower(s); {
	case word == "nan", word == "nan(ind)":
		return floatNumber(math.NaN()), nil
	case word == "inf", word == "infinity", word == "∞":
		if negative {
			return floatNumber(math.Inf(-1)), nil
		}
		return floatNumber(math.Inf(1)), nil
	case word == "true" && !negative:
		return floatNumber(1), nil
	case word == "false" && !negative:
		return floatNumber(0), nil
	}
	return number{}, errNotNumber
}

func numberError(err error) error {
	if errors.Is(err, strconv.ErrRange) {
		return errTooLarge
	}
	return errNotNumber
}

func isDigit(b byte) bool { return '0' <= b && b <= '9' }

// countDigits counts the digits that s starts with.
func countDigits(s string) int {
	n := 0
	for n < len(s) && isDigit(s[n]) {
		n++
	}
	return n
}

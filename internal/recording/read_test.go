package recording

import (
	"bytes"
	"compress/gzip"
	"encoding/binary"
	"math"
	"strconv"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

const sample = "tick,id,x,hp\n0,1,-1.5,100\n0,2,1234.25,7\n1,1,0.125,99\n"

func read(text string, only ...string) (*Recording, error) {
	return Read(strings.NewReader(text), "in.csv", Choice{Only: only})
}

// plain writes a recording in the form of sample.
func plain(r *Recording) string {
	var names []string
	for _, c := range r.Columns {
		names = append(names, strings.ToLower(c.Name))
	}
	text := strings.Join(names, ",") + "\n"
	for row := range r.Tick.Len() {
		var cells []string
		for _, c := range r.Columns {
			cells = append(cells, c.text(row))
		}
		text += strings.Join(cells, ",") + "\n"
	}
	return text
}

func gzipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	_, _ = w.Write([]byte(text))
	w.Close()
	return b.String()
}

func inUTF16(text string, order binary.AppendByteOrder) string {
	var b []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		b = order.AppendUint16(b, unit)
	}
	return string(b)
}

func replace(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(sample) }

var forms = map[string]string{
	"plain":              sample,
	"gzip":               gzipped(sample),
	"BOM and CRLF":       "\ufeff" + replace("\n", "\r\n"),
	"CR":                 replace("\n", "\r"),
	"no last line end":   strings.TrimSpace(sample),
	"DOS end mark":       sample + "\x1a",
	"UTF-16":             inUTF16("\ufeff"+sample, binary.LittleEndian),
	"UTF-16, big-endian": inUTF16("\ufeff"+sample, binary.BigEndian),
	"Windows-1252 title": "Gr\xf6\xdfe\n" + sample,
	"semicolons":         replace(",", ";"),
	"decimal commas":     "sep=;\n" + replace(",", ";", ".", ","),
	"tabs":               replace(",", "\t", ".", ","),
	"bars":               replace(",", " | "),
	"quoted commas":      replace("-1.5", `"-1,5"`, "1234.25", `"1234,25"`, "0.125", `"0,125"`),
	"grouped digits":     replace("1234.25", `"1,234.25"`),
	"spaced digits":      replace("1234.25", "1\u202f234.25"),
	"header case":        replace("tick,id,x", "Tick,ID,X"),
	"commented header":   "# " + sample + "# end, at last\n",
	"stray spaces":       replace(",", " ,\u00a0", "\n", " \n "),
	"blank lines":        "\n" + replace("\n", "\n\n,,,\n \n"),
	"title":              "Match 7, \"final\n\nid,name\n" + sample,
	"trailing separator": replace("\n", ",\n"),
	"joined files":       replace("1,1,0.125", "\ufefftick,id,x,hp\n1,1,0.125"),
	"unsorted":           "tick,id,x,hp\n1,1,0.125,99\n0,2,1234.25,7\n0,1,-1.5,100\n",
	"spelled numbers":    "tick,id,x,hp\n0.0,+1,\u22121.50,1E2\n0,002,1.23425e3,0x7\n1,1,.125,99.\n",
	"text column":        "tick,id,name,x,hp\n0,1,5\" gun,-1.5,100\n0,2,\"a,\nb\",1234.25,7\n1,1,007,0.125,99\n",
	"empty column":       "tick,id,note,x,hp\n0,1,,-1.5,100\n0,2,,1234.25,7\n1,1,,0.125,99\n",
	"unnamed index":      ",tick,id,x,hp\n0,0,1,-1.5,100\n1,0,2,1234.25,7\n2,1,1,0.125,99\n",
	"blanks by quotes":   replace("tick,id,x", `"tick" , "id" ,"x"`, "-1.5", ` "-1.5" `, "100", `"100" `),
	"tabs and quotes":    replace(",", "\t", "-1.5", ` "-1.5"`),
	"joined and quoted":  replace("tick,id", "\ufeff\"tick\",\"id\"", "1,1,0.125", "\ufeff\"tick\",\"id\",x,hp\n1,1,0.125"),
	"joined comments":    "#" + replace("1,1,0.125", "#tick,id,x,hp\n1,1,0.125"),
	"title with keys":    "columns: x, tick, id\nversion,3\n" + sample,
	"title and comment":  "columns: x, tick, id\n# " + sample,
	"note with keys":     replace("hp\n", "hp\n# in order, tick, id, and the rest\n"),
	"row saved twice":    sample + "0,2,1234.25,7\n",
}

func TestEveryFormOfAFileReadsAlike(t *testing.T) {
	warnings := map[string]string{
		"grouped digits":  `in.csv:3: "1,234.25" in column "x" is read as 1234.25`,
		"text column":     `column "name" holds text`,
		"empty column":    `column "note" is empty`,
		"unnamed index":   "column 1 has no name",
		"row saved twice": "in.csv:5: the row is the same as an earlier one in the columns played",
	}
	for name, text := range forms {
		t.Run(name, func(t *testing.T) {
			r, err := read(text)
			require.NoError(t, err)
			assert.Equal(t, sample, plain(r))
			assert.Equal(t, []Frame{{0, 2}, {2, 3}}, r.Frames)
			if want, ok := warnings[name]; ok {
				assert.Contains(t, strings.Join(r.Warnings, "\n"), want)
			} else {
				assert.Empty(t, r.Warnings)
			}
		})
	}
}

func TestFaultsNameFileLineAndCause(t *testing.T) {
	for _, c := range []struct{ text, want string }{
		{"", "in.csv: it is empty"},
		{"PK\x03\x04", "in.csv: it is a zip archive"},
		{gzipped(sample)[:30], "in.csv: the gzip data is cut short"},
		{"tick,id\n\x00", "in.csv:2: the line holds binary data"},
		{inUTF16(sample, binary.BigEndian), "in.csv:1: the line holds binary data; if this is a CSV file, save it as UTF-8"},
		{sample + "2,1,1\xa0234,5\n", "(the file is not UTF-8; save it as UTF-8)"},
		{"\ntick,id,x\n", "in.csv:2: the header has no rows"},
		{"title\ntime,id,x\n0,1,2\n", `in.csv:2: no header has the column "tick"; this line has "time", "id", "x"`},
		{"tick,id,x,X\n0,1,2,3\n", `in.csv:1: columns 3 and 4 are both named "X"`},
		{"title\n\n" + sample + "2,1,5\n", "in.csv:7: the row has 3 cells, but the header has 4"},
		{sample + "2,1,5,5,5\n", "in.csv:5: the row has 5 cells"},
		{sample + "2,1,\"5,5\n3,1,5,5\n", "in.csv:5: a quoted cell is not closed"},
		{"tick\tid\tchat\n0\t1\t\"hi\n1\t1\tok\n2\t1\tbye\"\n", "in.csv:2: a quoted cell runs on to line 4, and takes in line 3"},
		{"tick,id,n\n0,1,\"\n1,1,\"\n", "in.csv:2: a quoted cell runs on to line 3"},
		{"n,tick,id\n\"hi,0,1\nbye\",1,1\n", "in.csv:2: a quoted cell runs on to line 3"},
		{"m,tick,id,n\n\"a,b\",0,1,\"hi\nc,1,1,bye\"\n", "in.csv:2: a quoted cell runs on to line 3"},
		{"tick,id,\"n\n0,1,a\"\n1,1,b\n", "in.csv:1: a quoted cell runs on to line 2"},
		{sample + "# a,\"b\n2,1,5,5\n# c\"\n", "in.csv:5: a quoted cell runs on to line 7"},
		{"tick,id,n\n0,1,\"hi\n1,1,\"Ace\" Bob\n", "in.csv:2: a quoted cell is not closed"},
		{"tick,id,x\nnow,1,5\nid,tick,x\n1,1,5\n", `in.csv:2: column "tick" has "now"`},
		{"tick,id,x,y\n0,1,\"0,5\",1.234\n", `in.csv:2: column "x" has "0,5", but the file's decimal mark is '.'`},
		{sample + "2,1,\"1\"5,5\n", `in.csv:5: column "x" has "\"1\"5", which is not a number`},
		{sample + "2,1,1e-400,5\n", `in.csv:5: column "x" has "1e-400", which is too close to zero`},
		{sample + "2,1,3e-324,5\n", "which is too close to zero"},
		{sample + "2,1,1700000000123456789.5,5\n", "which is out of the range"},
		{sample + "2,1,1.8446744073709551617e19,5\n", "which is out of the range"},
		{sample + "2,1,,5\n", `in.csv:5: column "x" is empty`},
		{sample + "2,1,1_0,5\n", `in.csv:5: column "x" has "1_0", which is not a number`},
		{sample + "2,1,\x1b[2J,5\n", `has "\x1b[2J", which is not a number`},
		{sample + "2,1,1e999,5\n", `in.csv:5: column "x" has "1e999", which is out of the range`},
		{sample + "2,1,1,18446744073709551617\n", `in.csv:5: column "hp" has "18446744073709551617", which is out of the range`},
		{sample + "2,1,9007199254740993,5\n", `in.csv:5: column "x" has "9007199254740993", and no 64-bit type`},
		{sample + "2,1,\"2,5\",5\n", `in.csv:5: column "x" has "2,5", but the file's decimal mark is '.'`},
		{sample + "2.5,1,1,5\n", `in.csv:5: column "tick" has "2.5", but needs whole numbers`},
		{sample + "2,,1,5\n", `in.csv:5: column "id" is empty`},
		{sample + "Total,,1,5\n", `in.csv:5: column "tick" has "Total"`},
		{sample + "0,1,2,3\n", "in.csv:5: duplicate row: id 1 appears twice in tick 0, with different values, here and on line 2"},
		{"tick;id;x\n0;1;7\n0;2;1.234\n", `in.csv:3: "1.234" in column "x" is ambiguous`},
		{"tick\tid\tx\n0\t1\t1,234\n", `in.csv:2: "1,234" in column "x" is ambiguous`},
		{sample + strings.Repeat("9", maxLine+1), "in.csv:5: the line exceeds the length limit of 64 KiB"},
		{sample + strings.Repeat("\n", maxLines), "in.csv: it exceeds the size limit of 16777216 lines"},
		{"tick,id" + strings.Repeat(",x", maxColumns), "in.csv:1: 1026 columns exceed the limit of 1024"},
	} {
		_, err := read(c.text)
		assert.ErrorContains(t, err, c.want)
	}
}

func TestSizeIsJudgedAfterDecompression(t *testing.T) {
	const limit = 1 << 20
	_, err := readText(strings.NewReader(gzipped(strings.Repeat("\n", limit))), limit)
	require.NoError(t, err)
	_, err = readText(strings.NewReader(gzipped(strings.Repeat("\n", limit+1))), limit)
	assert.ErrorContains(t, err, "size limit of 1 MiB")
}

func TestNumbersKeepTheirValue(t *testing.T) {
	for _, c := range []struct {
		cells, want string
		kind        Kind
	}{
		{"9007199254740993 -9223372036854775808 3.0", "9007199254740993 -9223372036854775808 3", Int},
		{"1 18446744073709551615", "1 18446744073709551615", Uint},
		{"9.007199254740993e15 -1.70000000012345679E18 0e-400", "9007199254740993 -1700000000123456790 0", Int},
		{"1e23 1.000000000000000020e+30 4.9E-324", "1e+23 1e+30 5e-324", Float},
		{"TRUE false", "1 0", Int},
		{"1 -0.0 NaN -inf Infinity", "1 -0 NaN -Inf +Inf", Float},
		{"1000000015047466219876688855040.000", "1.0000000150474662e+30", Float},
		{"1,234 5", "1.234 5", Float},     // the custom between semicolons
		{"1.234 0.5", "1.234 0.5", Float}, // a later cell tells
		{"1.234 0,5", "1234 0.5", Float},  // and here the other way
		{"1.234.567,5", "1.2345675e+06", Float},
	} {
		text := "tick;id;v\n"
		for i, cell := range strings.Fields(c.cells) {
			text += string(rune('0'+i)) + ";0;" + cell + "\n"
		}
		r, err := read(text)
		require.NoError(t, err)
		var got []string
		v := r.State()[0]
		for row := range v.Len() {
			got = append(got, v.text(row))
		}
		assert.Equal(t, c.want, strings.Join(got, " "))
		assert.Equal(t, c.kind, v.Kind, c.cells)
	}
}

func TestASkippedColumnChangesNoNumber(t *testing.T) {
	for text, want := range map[string]string{
		"tick,id,x,slots\n0,1,10.125,\"1,2\"\n1,1,11.250,\"1,2,3\"\n2,1,12.375,\"3,4,5\"":        "10.125 11.25 12.375",
		"tick,id,x,slots\n0,1,1.234,\"1,2\"\n1,1,2.345,\"1,2,3\"\n2,1,3.5,\"3,4,5\"":             "1.234 2.345 3.5",
		"tick;id;ver;x\n0;1;1.2;1,250\n1;1;1.2b;2,500\n2;1;1.3b;3,750":                           "1.25 2.5 3.75",
		"tick;id;ver;x\n0;1;1.200;1\n1;1;b;2\n2;1;c;3":                                           "1 2 3",
		";tick;id;x\n0.5;0;1;1,250":                                                              "1.25",
		"tick,id,x,name\n0, 1, 1.5, \"Bob Smith\" \n1,1,2,\"Ace\" Bob\n2,1,3,\"A, \"\"B\"\"\" C": "1.5 2 3",
		"note,tick,id,x\n\"two\nlines\",0,1,1\n\"and\n1,2\nmore\",1,1,2":                         "1 2",
	} {
		for _, only := range [][]string{nil, {"x"}} {
			r, err := read(text, only...)
			require.NoError(t, err, text)
			require.Len(t, r.State(), 1, text)
			var got []string
			for row := range r.Tick.Len() {
				got = append(got, r.State()[0].text(row))
			}
			assert.Equal(t, want, strings.Join(got, " "), text)
		}
	}
}

func TestMissingTicksAreEmptyUnlessTheNumbersAreSparse(t *testing.T) {
	for ticks, want := range map[string][]Frame{
		"-1 0 3":    {{0, 1}, {1, 2}, {2, 2}, {2, 2}, {2, 3}},
		"0 33 67":   {{0, 1}, {1, 2}, {2, 3}},
		"0 1 99999": {{0, 1}, {1, 2}, {2, 3}},
		"-9223372036854775808 9223372036854775806 9223372036854775807": {{0, 1}, {1, 2}, {2, 3}},
	} {
		r, err := read("tick,id\n" + strings.ReplaceAll(ticks, " ", ",5\n") + ",5\n")
		require.NoError(t, err)
		assert.Equal(t, want, r.Frames, ticks)
		assert.Len(t, r.Warnings, 1)
	}
}

func TestOnlyTheNamedColumnsAreRead(t *testing.T) {
	const text = "tick,id,x,bad,name\n0,1,2,,ann\n1,1,3,4,bob\n"
	r, err := read(text, "X", "tick")
	require.NoError(t, err)
	assert.Equal(t, "tick,id,x\n0,1,2\n1,1,3\n", plain(r))
	assert.Empty(t, r.Warnings)

	_, err = read(text, "y")
	assert.ErrorContains(t, err, `--columns names "y", but the header has "tick", "id", "x"`)
	_, err = read(text, "name")
	assert.ErrorContains(t, err, `in.csv:2: column "name" has "ann", which is not a number`)
}

func FuzzRead(f *testing.F) {
	for _, text := range forms {
		f.Add([]byte(text))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		r, err := read(string(data))
		if err != nil {
			require.Regexp(t, `^in\.csv:(\d+:)? [^\x00-\x1f]+$`, err.Error())
			return
		}
		next := 0
		for _, frame := range r.Frames {
			require.Equal(t, next, frame.Start)
			next = frame.End
		}
		for row := 1; row < next; row++ {
			require.Negative(t, r.compareKeys(row-1, row))
		}
		// Under plain names, what was read must read the same again.
		for i, c := range r.Columns {
			require.Equal(t, next, c.Len())
			if !r.isKey(c) {
				c.Name = "c" + strconv.Itoa(i)
			}
		}
		again, err := read(plain(r))
		require.NoError(t, err)
		for i, c := range again.Columns {
			for row := range next {
				require.Equal(t, math.Float64bits(r.Columns[i].Float(row)), math.Float64bits(c.Float(row)))
			}
		}
	})
}

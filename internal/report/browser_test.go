package report_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/gamewire/gamewire/internal/report"
	"github.com/gamewire/gamewire/internal/toolchain"
)

// measureLayout sets the frame's width, and measures the report in it.
const measureLayout = `(() => {
	const frame = document.querySelector("iframe");
	frame.width = %d;
	frame.getBoundingClientRect();
	const shown = (selector) => [...frame.contentDocument.querySelectorAll(selector)].filter((element) => element.getBoundingClientRect().width > 0);
	const textOf = (element) => {
		const range = frame.contentDocument.createRange();
		range.selectNodeContents(element);
		return range;
	};
	return {
		right: Math.max(...shown("h1, p, li, dd, th, td, svg").map((element) => textOf(element).getBoundingClientRect().right)),
		nameLines: shown(".name").map((name) => textOf(name).getClientRects().length),
		smallestLabel: Math.min(...shown("svg text").map((label) => label.getBoundingClientRect().height)),
	};
})()`

func TestNamesFiguresAndChartsAreLegibleOnAPhoneAndADesktop(t *testing.T) {
	browser := toolchain.StartBrowser(t, "chromium")
	r := result()
	r.Columns[0].Name = strings.Repeat("front_left_wheel.", 8) + "x"
	r.Columns[1].Name = "front_left_wheel.spin"
	mux := http.NewServeMux()
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `<!doctype html><iframe src="report" height="3000"></iframe>`)
	})
	mux.HandleFunc("/report", func(w http.ResponseWriter, _ *http.Request) {
		assert.NoError(t, report.Page(w, r, lte, []string{r.Columns[0].Name}))
	})
	site := httptest.NewServer(mux)
	t.Cleanup(site.Close)
	tab := browser.Open(site.URL, "")
	tab.Await(`frames[0]?.document.querySelector(".name") != null && frames[0].document.readyState === "complete"`)

	for _, width := range []int{360, 700, 1200} {
		var layout struct {
			Right, SmallestLabel float64
			NameLines            []int
		}
		tab.Evaluate(fmt.Sprintf(measureLayout, width), &layout)
		assert.LessOrEqual(t, layout.Right, float64(width))
		assert.Equal(t, 1, layout.NameLines[0], "a name that fits is not broken, at %d px", width)
		assert.GreaterOrEqual(t, layout.SmallestLabel, 10.0, "at %d px", width)
	}
}

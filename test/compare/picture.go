package main

import (
	"bytes"
	"fmt"
	"html"
	"slices"
	"strings"
)

// The picture's measures, in pixels.
const (
	left, top   = 170, 50
	perInterval = 16 // of an act's width
	actGap      = 6
	lane        = 10
	runHeight   = 11 * lane
	slice       = 2 // of width, which shows the worst of its requests
)

// mark is how a slice of time looks. The worse is the greater.
type mark int

const (
	none mark = iota
	good
	deadListed
	stale
	refused
	evicted
)

// The colours are Okabe and Ito's, which the colour-blind can tell apart.
var marks = []struct{ colour, meaning string }{
	none:       {"#eeeeee", "node down, or none"},
	good:       {"#56b4e9", "answered, fresh"},
	deadListed: {"#777777", "dead instances listed"},
	stale:      {"#f0e442", "answered, stale"},
	refused:    {"#d55e00", "refused"},
	evicted:    {"#000000", "live instances missing"},
}

// strip is one row of a run.
type strip struct {
	label string
	y     int
	mark  func(sample) mark
}

func strips() (all []strip) {
	for kind, label := range []string{"reads", "writes"} {
		for node := range nodeCount {
			all = append(all, strip{fmt.Sprint(label, " n", node+1), kind*(nodeCount*lane+4) + node*lane, func(s sample) mark {
				return when(s.node == node && s.read == (kind == 0), max(good, when(s.behind > 0, stale), when(!s.answered, refused)))
			}})
		}
	}
	return append(all,
		strip{"live missing", 2 * (nodeCount*lane + 4), func(s sample) mark { return when(len(s.missing) > 0, evicted) }},
		strip{"dead listed", 2*(nodeCount*lane+4) + lane, func(s sample) mark { return when(len(s.dead) > 0, deadListed) }})
}

func when(condition bool, m mark) mark {
	if condition {
		return m
	}
	return none
}

type canvas struct{ bytes.Buffer }

func (c *canvas) box(x, y, width int, m mark) {
	fmt.Fprintf(c, `<rect x="%d" y="%d" width="%d" height="%d" fill="%s"/>`+"\n", x, y, width, lane-1, marks[m].colour)
}

func (c *canvas) text(x, y int, attributes, text string) {
	fmt.Fprintf(c, `<text x="%d" y="%d" %s>%s</text>`+"\n", x, y, attributes, html.EscapeString(text))
}

// draw returns the timeline as SVG: a column for each act, and strips for each run.
func draw(acts []act, runs []*run) []byte {
	var c canvas
	x, legend := left, top+len(runs)*runHeight
	for i, a := range acts {
		width := a.intervals * perInterval
		for line, words := range strings.Split(a.name, ", ") {
			c.text(x, top-24+14*line, `font-weight="bold"`, words)
		}
		for row, r := range runs {
			c.act(r, i, x, top+row*runHeight, width)
		}
		x += width + actGap
	}
	for row, r := range runs {
		y := top + row*runHeight
		c.text(8, y+4*lane, `font-weight="bold" font-size="15"`, r.name)
		for _, s := range strips() {
			c.text(left-6, y+s.y+lane-2, `font-size="9" text-anchor="end"`, s.label)
		}
	}
	for i, m := range []mark{good, stale, refused, evicted, deadListed, none} {
		c.box(left+i*153, legend, 14, m)
		c.text(left+i*153+18, legend+lane-1, "", marks[m].meaning)
	}
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" width="%[1]d" height="%[2]d" font-family="sans-serif" font-size="11">
<title>What clients saw in each act</title>
<rect width="100%%" height="100%%" fill="#ffffff"/>
%s</svg>
`, x+actGap, legend+3*lane, c.Bytes())
}

func (c *canvas) act(r *run, act, x, y, width int) {
	span, samples := r.spans[act], r.during(act)
	for _, strip := range strips() {
		row := make([]mark, width/slice)
		for _, s := range samples {
			i := int(int64(len(row)) * int64(s.at.Sub(span.from)) / int64(span.to.Sub(span.from)))
			row[i] = max(row[i], strip.mark(s))
		}
		for from := 0; from < len(row); {
			length := slices.IndexFunc(row[from:], func(m mark) bool { return m != row[from] })
			if length < 0 {
				length = len(row) - from
			}
			c.box(x+from*slice, y+strip.y, length*slice, row[from])
			from += length
		}
	}
}

package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"example.com/eurekad/test/bench/load"
)

// table is a Markdown table whose first row is its head.
type table [][]string

func newTable(head ...any) *table {
	t := &table{}
	t.add(head...)
	return t
}

// add appends a row. Each of its parts is a string, or a []string for several cells.
func (t *table) add(parts ...any) {
	var row []string
	for _, part := range parts {
		if cells, ok := part.([]string); ok {
			row = append(row, cells...)
		} else {
			row = append(row, fmt.Sprint(part))
		}
	}
	*t = append(*t, row)
}

// print writes a table, unless it has no rows.
func (b *bench) print(t *table) {
	if len(*t) == 1 {
		return
	}
	columns := len((*t)[0])
	w := tabwriter.NewWriter(b.out, 0, 0, 1, ' ', 0)
	for _, row := range slices.Insert(*t, 1, slices.Repeat([]string{"---"}, columns)) {
		row = append(row, make([]string, columns-len(row))...)
		fmt.Fprintf(w, "| %s\t|\n", strings.Join(row, "\t| "))
	}
	fmt.Fprintln(w)
	w.Flush()
}

var sampleColumns = []string{"Requests/s", "CPU µs/request", "p50", "p99", "Bytes/reply", "Memory", "Errors"}

// cells returns a sample under sampleColumns.
func (b *bench) cells(name string, s sample) []string {
	return []string{
		number(s.Rate()), number(s.cpuPerRequest()), latency(s.Percentile(50)), latency(s.Percentile(99)),
		number(s.replyBytes()), mebibytes(s.memory), b.note(name, s.Result),
	}
}

// note keeps a result's errors for the end of the report, and returns their count as a cell.
func (b *bench) note(name string, r load.Result) string {
	if r.Errors == 0 {
		return "0"
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.failures = append(b.failures, fmt.Errorf("%s: %s: %d errors, the first: %w", b.suite, name, r.Errors, r.FirstError))
	return fmt.Sprintf("**%d ERRORS**", r.Errors)
}

var english = message.NewPrinter(language.English)

// number keeps about three digits of a small number, and all of a large or whole one.
func number(x float64) string {
	switch {
	case math.IsNaN(x) || math.IsInf(x, 0): // Nothing was measured.
		return "?"
	case x >= 100 || x == float64(int(x)):
		return english.Sprintf("%.0f", x)
	case x >= 10:
		return fmt.Sprintf("%.1f", x)
	case x >= 0.1:
		return fmt.Sprintf("%.2f", x)
	}
	return fmt.Sprintf("%.4f", x)
}

func times(x float64) string         { return number(x) + "×" }
func mebibytes(bytes float64) string { return number(bytes/(1<<20)) + " MiB" }
func latency(d time.Duration) string { return seconds(d.Seconds()) }

func seconds(s float64) string {
	if s < 1 {
		return number(s*1000) + " ms"
	}
	return number(s) + " s"
}

func atLeast(value, goal float64, format func(float64) string) string {
	return verdict("≥ "+format(goal), value >= goal)
}

func atMost(value, goal float64, format func(float64) string) string {
	return verdict("≤ "+format(goal), value <= goal)
}

func verdict(goal string, met bool) string {
	if met {
		return goal + ", met"
	}
	return goal + ", **MISSED**"
}

func onlyIf(applies bool, cell string) string {
	if applies {
		return cell
	}
	return ""
}

// addLimit appends a figure, and whether it keeps to its goal.
func (t *table) addLimit(name string, value, goal float64, format func(float64) string) {
	t.add(name, format(value), atMost(value, goal, format))
}

package cli

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"unicode"
	"unicode/utf16"

	"github.com/spf13/cobra"
)

// output prints a command's result as tables, or with --json as one document. Both are safe for a terminal.
type output struct {
	cmd  *cobra.Command
	json bool
}

// outputFlags gives a command and its subcommands --json.
func outputFlags(cmd *cobra.Command) *output {
	o := &output{cmd: cmd}
	cmd.PersistentFlags().BoolVar(&o.json, "json", false, "print JSON")
	return o
}

// table is rows of cells. A heading is a row like any other.
type table [][]any

// print writes document, or the tables with an empty line between them.
func (o *output) print(document any, tables ...table) error {
	w := bufio.NewWriter(o.cmd.OutOrStdout())
	if o.json {
		data, err := json.MarshalIndent(document, "", "  ")
		if err != nil {
			return err
		}
		fmt.Fprintln(w, printableJSON(data))
		return w.Flush()
	}
	for i, t := range tables {
		if i > 0 {
			fmt.Fprintln(w)
		}
		t.write(w)
	}
	return w.Flush() // It reports the first failed write.
}

func (t table) write(w io.Writer) {
	aligned := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, row := range t {
		cells := make([]string, len(row))
		for i, cell := range row {
			if cells[i] = printable(fmt.Sprint(cell)); cells[i] == "" {
				cells[i] = "-" // so that awk finds its column
			}
		}
		fmt.Fprintln(aligned, strings.Join(cells, "\t"))
	}
	aligned.Flush()
}

// printableJSON escapes what JSON allows in a string but a terminal would act on, such as C1 controls.
func printableJSON(data []byte) string {
	var b strings.Builder
	for _, r := range string(data) {
		if r == '\n' || unicode.IsPrint(r) {
			b.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&b, `\u%04x`, unit)
		}
	}
	return b.String()
}

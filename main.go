// Eurekad is a service registry that speaks Eureka's REST API and keeps its state in a Raft log.
package main

import (
	"os"

	"example.com/eurekad/cli"
)

func main() { os.Exit(cli.Main()) }

// Package operate tests what an operator does to a cluster, with real processes and the command lines of docs/runbook.md.
package operate

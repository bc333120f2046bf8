// Package cluster tests what eurekad promises, through the HTTP API of real processes.
package cluster

// Package goclient tests the client package and the command line against real eurekad nodes, and with the build tag
// stock against real Eureka. The tag realclients adds a Spring service, and the benchmarks against fargo.
package goclient

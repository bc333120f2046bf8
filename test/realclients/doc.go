// Package realclients runs unmodified Eureka clients against a cluster. Run it with scripts/test-clients.
//
// Each folder of testdata is a small service around one client. It takes a name, a port and a comma-separated list of
// service URLs, renews a lease of ten seconds and fetches every second, answers harness.Seen, and deregisters on SIGTERM.
package realclients

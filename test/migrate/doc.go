// Package migrate tests the bridge and remote regions, with real eurekad processes.
//
// Plain go test uses a mock of Eureka, and the recording of a real one. The tag stock adds real Eureka servers and
// Spring services, and needs Java and Maven.
package migrate

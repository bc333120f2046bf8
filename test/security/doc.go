// Package security tests what docs/security.md promises, against real nodes.
package security

// Package wire plays recorded exchanges at a server. It uses none of eurekad's codecs, so that a fault in one
// cannot hide itself.
package wire

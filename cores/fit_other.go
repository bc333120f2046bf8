//go:build !linux

package cores

import "context"

// Fit does nothing: the gain has been measured only on Linux.
func Fit(context.Context) {}

package cli

import "github.com/spf13/pflag"

func observeAddition(*pflag.FlagSet) addition { return addition{} }

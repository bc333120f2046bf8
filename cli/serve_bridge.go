package cli

import "github.com/spf13/pflag"

func bridgeAddition(*pflag.FlagSet) addition { return addition{} }

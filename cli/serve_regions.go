package cli

import "github.com/spf13/pflag"

func regionsAddition(*pflag.FlagSet) addition { return addition{} }

package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"
)

const configFlag = "config"

// fillFlags gives each flag that is not on the command line its EUREKAD_* variable, or else its key in --config.
func fillFlags(cmd *cobra.Command) error {
	err := fillFromEnvironment(cmd.Flags())
	if path := cmd.Flag(configFlag).Value.String(); err == nil && path != "" {
		if err = fillFromFile(cmd, path); err != nil {
			err = fmt.Errorf("%s: %w", path, err)
		}
	}
	if err != nil {
		return exitError{exitUsage, err}
	}
	return nil
}

func fillFromEnvironment(flags *pflag.FlagSet) (err error) {
	flags.VisitAll(func(flag *pflag.Flag) {
		name := "EUREKAD_" + strings.ToUpper(strings.ReplaceAll(flag.Name, "-", "_"))
		value := os.Getenv(name)
		if value == "" || flag.Changed {
			return
		}
		values := []string{value}
		if flag.Value.Type() == "stringArray" { // A repeatable flag takes one value on each line.
			values = strings.Split(strings.TrimSpace(value), "\n")
		}
		if failed := setFlag(flags, flag, values); failed != nil {
			err = cmp.Or(err, fmt.Errorf("%s: %w", name, failed))
		}
	})
	return err
}

func fillFromFile(cmd *cobra.Command, path string) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return errors.Unwrap(err)
	}
	var settings map[string]yaml.Node
	if err := yaml.Unmarshal(data, &settings); err != nil {
		return err
	}
	seen := map[string]bool{}
	for key, node := range settings {
		name, found := findFlag(cmd.Root(), key)
		if !found {
			return fmt.Errorf("line %d: %q is not a setting; the keys are the names of flags", node.Line, key)
		}
		if seen[name] {
			return fmt.Errorf("%s is set twice", name)
		}
		seen[name] = true
		// One file may serve several commands, so a flag of another command is no error.
		if flag := cmd.Flags().Lookup(name); flag != nil && !flag.Changed {
			if err := setFlag(cmd.Flags(), flag, scalars(&node)); err != nil {
				return fmt.Errorf("line %d: %w", node.Line, err)
			}
		}
	}
	return nil
}

// findFlag looks through every command for the flag that key spells, as data-dir, data_dir or dataDir.
func findFlag(cmd *cobra.Command, key string) (name string, found bool) {
	letters := strings.NewReplacer("-", "", "_", "").Replace
	cmd.LocalFlags().VisitAll(func(flag *pflag.Flag) {
		if strings.EqualFold(letters(flag.Name), letters(key)) {
			name, found = flag.Name, true
		}
	})
	for _, sub := range cmd.Commands() {
		if !found {
			name, found = findFlag(sub, key)
		}
	}
	return name, found
}

// scalars flattens a value: a list gives its items, and a map gives key=value for each entry.
func scalars(node *yaml.Node) (values []string) {
	switch {
	case node.Kind == yaml.AliasNode && node.Alias.Kind == yaml.ScalarNode:
		return scalars(node.Alias)
	case node.Kind == yaml.SequenceNode:
		for _, item := range node.Content {
			values = append(values, scalars(item)...)
		}
	case node.Kind == yaml.MappingNode:
		for i := 0; i < len(node.Content); i += 2 {
			values = append(values, node.Content[i].Value+"="+strings.Join(scalars(node.Content[i+1]), ","))
		}
	case node.Tag != "!!null":
		values = []string{node.Value}
	}
	return values
}

func setFlag(flags *pflag.FlagSet, flag *pflag.Flag, values []string) error {
	if _, repeatable := flag.Value.(pflag.SliceValue); !repeatable && len(values) > 1 {
		return fmt.Errorf("%s takes one value, not %d", flag.Name, len(values))
	}
	for _, value := range values {
		value = strings.TrimSpace(value)
		if on := false; flag.Value.Type() == "bool" && yaml.Unmarshal([]byte(value), &on) == nil {
			value = fmt.Sprint(on) // yes, no, on and off too
		}
		if err := flags.Set(flag.Name, value); err != nil {
			return err
		}
	}
	return nil
}

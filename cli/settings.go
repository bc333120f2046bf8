package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
	"go.yaml.in/yaml/v3"

	"example.com/eurekad/httpapi/access"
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
	return fillFromYAML(cmd, data)
}

func fillFromYAML(cmd *cobra.Command, data []byte) error {
	items, err := access.YAMLItems(data, yaml.MappingNode, errors.New("want lines such as `data-dir: /var/lib/eurekad`, whose keys are the names of flags"))
	if err != nil {
		return err
	}
	seen := map[string]bool{}
	for pair := range slices.Chunk(items, 2) {
		key, value := pair[0], pair[1]
		name, found := findFlag(cmd.Root(), key.Value)
		switch {
		case !found:
			return fmt.Errorf("line %d: %.60q is not a setting; the keys are the names of flags", key.Line, key.Value)
		case seen[name]:
			return fmt.Errorf("line %d: %s is set twice", key.Line, name)
		case value.Decode(new(any)) != nil: // It also stops aliases that would never end.
			return fmt.Errorf("line %d: %s repeats a key, or has a wrong tag or alias", key.Line, name)
		}
		seen[name] = true
		// One file may serve several commands, so a flag of another command is no error.
		if flag := cmd.Flags().Lookup(name); flag != nil && !flag.Changed {
			if err := setFlag(cmd.Flags(), flag, scalars(value)); err != nil {
				return fmt.Errorf("line %d: %w", key.Line, err)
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
	case node.Kind == yaml.AliasNode:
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

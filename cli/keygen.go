package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"example.com/eurekad/cluster"
)

func keygenCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "keygen", Short: "Make a cluster key", Args: cobra.NoArgs}
	out := cmd.Flags().String("out", "", "write the key to this `file`, unless it exists, and not to standard output")
	cmd.RunE = func(cmd *cobra.Command, _ []string) error {
		if *out != "" {
			return createKey(*out)
		}
		_, err := fmt.Fprintln(cmd.OutOrStdout(), cluster.NewKeyText())
		return err
	}
	return cmd
}

// createKey leaves a file that exists alone: a new key would lock its node out.
func createKey(path string) error {
	if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return writeWhole(path, func(file io.Writer) error {
		_, err := fmt.Fprintln(file, cluster.NewKeyText())
		return err
	})
}

// writeWhole makes a file that only its owner can read. It appears complete, or not at all.
func writeWhole(path string, write func(io.Writer) error) error {
	if old, err := os.Lstat(path); err == nil && !old.Mode().IsRegular() { // The rename would replace even /dev/stdout.
		return fmt.Errorf("cannot write %s: it is a directory, a link or a device", path)
	}
	file, err := os.CreateTemp(filepath.Dir(path), "."+filepath.Base(path)+".*")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(file.Name())
	if err := errors.Join(write(file), file.Sync(), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}

func readKey(path string) (cluster.Key, error) {
	text, err := readText(path)
	if err != nil {
		return cluster.Key{}, fmt.Errorf("cannot read the cluster key: %w; `eurekad keygen --out FILE` makes one", err)
	}
	key, err := cluster.ParseKey(string(text))
	if err != nil {
		return key, fmt.Errorf("%s: %w", path, err)
	}
	return key, nil
}

// loneKeyPath is where a node that is given no key keeps the one that administers it.
func loneKeyPath(dataDir string) string { return filepath.Join(dataDir, "cluster.key") }

func loneKey(dataDir string) ([]cluster.Key, error) {
	if err := createKey(loneKeyPath(dataDir)); err != nil {
		return nil, err
	}
	key, err := readKey(loneKeyPath(dataDir))
	return []cluster.Key{key}, err
}

package cli

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"
	"go.yaml.in/yaml/v3"

	"example.com/eurekad/springconfig"
)

func migrateConfigCommand() *cobra.Command {
	var options springconfig.Options
	cmd := &cobra.Command{
		Use:   "config FILE...",
		Short: "Print eurekad's configuration for a Spring Eureka server's application.yml or .properties",
		Long: `Print eurekad's configuration for a Spring Eureka server's application.yml or .properties.

Run it with the Eureka server's environment variables. Each file overrides those before it.
Comments in the output list what is left to do, and each key that was not carried over.`,
		Example: "  eurekad migrate config application.yml --profile prod > eurekad.yml\n  eurekad serve --config eurekad.yml",
		Args: func(_ *cobra.Command, files []string) error {
			if len(files) == 0 {
				return exitError{exitUsage, errors.New("name the Eureka server's application.yml or application.properties")}
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, files []string) error {
			options.Files, options.Environ = files, os.Environ()
			return migrateConfig(cmd, options)
		},
	}
	cmd.Flags().StringSliceVar(&options.Profiles, "profile", nil, "Spring profile `names`, in place of spring.profiles.active")
	cmd.Flags().StringVar(&options.UsersFile, "users-out", "eurekad-users.yml", "the users `file` to write, if Eureka has a user")
	return cmd
}

func migrateConfig(cmd *cobra.Command, options springconfig.Options) (err error) {
	if options.UsersFile, err = filepath.Abs(options.UsersFile); err != nil {
		return err
	}
	result, err := springconfig.Convert(options)
	if err != nil {
		return err
	}
	config, err := result.YAML()
	if err != nil {
		return err
	}
	if len(result.Users) > 0 {
		if err := writeUsersFile(options.UsersFile, result.Users); err != nil {
			return err
		}
		cmd.PrintErrln("The user is in", printable(options.UsersFile))
	}
	if len(result.Todo) > 0 {
		cmd.PrintErrln(`Read the output's "To do" before you start a node.`)
	}
	_, err = cmd.OutOrStdout().Write(config)
	return err
}

// writeUsersFile makes a file that only its owner can read. It never changes one that exists.
func writeUsersFile(path string, users []springconfig.User) error {
	text, err := yaml.Marshal(users)
	if err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if errors.Is(err, os.ErrExist) {
		if old, err := os.ReadFile(path); err == nil && bytes.Equal(old, text) {
			return nil
		}
		return fmt.Errorf("%s exists with other content; remove it, or name another file with --users-out", path)
	}
	if err != nil {
		return err
	}
	_, err = file.Write(text)
	return errors.Join(err, file.Close())
}

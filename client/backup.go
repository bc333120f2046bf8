package client

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"github.com/natefinch/atomic"

	"example.com/eurekad/eureka"
)

// Backup gives a registry to a program that starts while no server answers.
type Backup interface {
	// Load returns the registry, with the instances of any remote regions.
	Load(context.Context) (eureka.Applications, error)
	// Save is given the copy after it has changed: at most once in each [DiscoveryConfig.Interval], and on Close.
	// A backup that is kept by other means does nothing here.
	Save(context.Context, eureka.Applications) error
}

// BackupFile is a [Backup] in the file of that name. It holds what GET apps answers in JSON, is replaced
// atomically, and is created for its owner alone.
type BackupFile string

// Load reads the file.
func (f BackupFile) Load(context.Context) (eureka.Applications, error) {
	data, err := os.ReadFile(string(f))
	if err != nil {
		return eureka.Applications{}, err
	}
	list, err := eureka.JSON.DecodeApplications(data)
	if err != nil {
		return eureka.Applications{}, fmt.Errorf("%s: %w", f, err)
	}
	return list, nil
}

// Save writes the file, and makes its folder if need be.
func (f BackupFile) Save(_ context.Context, list eureka.Applications) error {
	if err := os.MkdirAll(filepath.Dir(string(f)), 0o700); err != nil {
		return err
	}
	return atomic.WriteFile(string(f), bytes.NewReader(eureka.JSON.AppendApplications(nil, &list, false)))
}

// restore reports whether the backup gave a registry.
func (d *Discovery) restore(ctx context.Context) bool {
	if d.config.Backup == nil {
		return false
	}
	ctx, cancel := context.WithTimeout(ctx, d.client.config.Timeout)
	defer cancel()
	list, err := d.config.Backup.Load(ctx)
	if err != nil {
		d.client.config.Logger.Warn("cannot load the backup of the registry", "error", err)
		return false
	}
	d.replace(list, FromBackup)
	return true
}

func (d *Discovery) keepBackup(ctx context.Context) {
	for d.saveIfBehind(ctx); sleep(ctx, d.config.Interval); {
		d.saveIfBehind(ctx)
	}
}

func (d *Discovery) saveIfBehind(ctx context.Context) {
	if d.config.Backup == nil || !d.behind.Swap(false) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, d.client.config.Timeout)
	defer cancel()
	if err := d.config.Backup.Save(ctx, listOf(d.View().everywhere()...)); err != nil {
		d.client.config.Logger.Warn("cannot save the backup of the registry", "error", err)
		d.behind.Store(true)
	}
}

package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"time"

	"example.com/eurekad/test/bench/load"
	"example.com/eurekad/test/harness"
)

// commandRuns is how often a command is timed. Run number i is about instance i.
const commandRuns = 5

// command is a row that runs eurekad to its end. Its arguments may have the placeholders of expand.
func command(args ...string) func(*group, string) sample { return commandRow(runToEnd, args) }

// daemon is a row that runs eurekad until it prints a text, and then stops it.
func daemon(text string, args ...string) func(*group, string) sample {
	return commandRow(func(cmd *exec.Cmd) (int, error) { return runUntil(cmd, text) }, args)
}

func commandRow(run func(*exec.Cmd) (printed int, err error), args []string) func(*group, string) sample {
	return func(g *group, name string) sample {
		g.progress("%s: %s", g.name, name)
		return g.measure(name, func() load.Result {
			return load.Repeat(commandRuns, func(i int) (int, error) { return run(g.command(i, args...)) })
		})
	}
}

func deregisterCommand(g *group, name string) sample {
	s := command("deregister", "{app}", "{id}")(g, name)
	s.Fail(g.sendAll(g.fleet.joins(), commandRuns))
	return s
}

func restoreCommand(g *group, name string) sample {
	if _, err := runToEnd(g.command(0, "backup", "{file}")); err != nil {
		return failure(err)
	}
	s := command("restore", "{file}")(g, name)
	s.Fail(g.verify(fullList()(g)))
	return s
}

func addAndRemoveMember(g *group, name string) sample {
	members := g.cluster.Nodes
	return commandRow(func(cmd *exec.Cmd) (int, error) {
		node := g.cluster.AddNode()
		defer func() { g.cluster.Nodes = members }()
		node.Peers, cmd.Args = g.cluster.Peers(), append(cmd.Args, node.ID+"="+node.ClusterAddr)
		printed, err := runToEnd(cmd)
		if err = errors.Join(err, node.Start()); err != nil {
			return printed, err
		}
		err = node.WaitReady()
		_, removeErr := runToEnd(g.command(0, "members", "remove", node.ID))
		node.Kill()
		return printed, errors.Join(err, removeErr, node.Wipe())
	}, []string{"members", "add", "--replica"})(g, name)
}

// recoverCommand works on the data of a stopped node from another cluster, which must then serve the fleet alone.
func recoverCommand(g *group, name string) sample {
	lost, err := g.startOurs(3, g.fleet)
	if err != nil {
		return failure(err)
	}
	defer lost.close()
	lost.close()
	survivor := lost.cluster.Nodes[0]
	s := command("recover", "--data-dir", survivor.DataDir)(g, name)
	lost.cluster.Nodes, lost.servers = lost.cluster.Nodes[:1], lost.servers[:1]
	if _, err = lost.startNodes(); err == nil {
		err = lost.verify(fullList()(lost))
	}
	s.Fail(err)
	return s
}

func migrateConfigCommand(g *group, name string) sample {
	const config = "server.port: 8761\neureka.server.enable-self-preservation: ${PRESERVE:false}\n"
	file := filepath.Join(g.cluster.Dir, "application.yml")
	if err := os.WriteFile(file, []byte(config), 0o600); err != nil {
		return failure(err)
	}
	return command("migrate", "config", file)(g, name)
}

// command returns eurekad with these arguments, about instance i, aimed at the first node.
func (g *group) command(i int, args ...string) *exec.Cmd {
	cmd := exec.Command(g.cluster.Binary)
	for _, arg := range args {
		cmd.Args = append(cmd.Args, g.expand(arg, i))
	}
	cmd.Env = append(os.Environ(), "EUREKAD_SERVER="+base(g.servers[0].api), "EUREKAD_CLUSTER_KEY_FILE="+g.cluster.KeyFile)
	return cmd
}

func runToEnd(cmd *exec.Cmd) (printed int, err error) {
	out, err := cmd.CombinedOutput()
	if err != nil {
		err = fmt.Errorf("eurekad %s: %w: %s", cmd.Args[1], err, harness.Tail(string(out), 3))
	}
	return len(out), err
}

func runUntil(cmd *exec.Cmd, text string) (printed int, err error) {
	out, err := cmd.StdoutPipe()
	if err != nil {
		return 0, err
	}
	cmd.Stderr = cmd.Stdout
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	defer time.AfterFunc(harness.Patience, func() { _ = cmd.Process.Kill() }).Stop() // Wait reports it.
	for lines, line := bufio.NewReader(out), ""; !strings.Contains(line, text); printed += len(line) {
		if line, err = lines.ReadString('\n'); err != nil {
			return printed, errors.Join(fmt.Errorf("eurekad %s never printed %q", cmd.Args[1], text), cmd.Wait())
		}
	}
	signalErr := cmd.Process.Signal(os.Interrupt)
	rest, readErr := io.Copy(io.Discard, out)
	return printed + int(rest), errors.Join(signalErr, readErr, cmd.Wait())
}

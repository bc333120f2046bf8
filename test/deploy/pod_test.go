//go:build netns

package deploy

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"go.yaml.in/yaml/v3"
	"golang.org/x/net/dns/dnsmessage"

	"example.com/eurekad/test/harness"
)

const (
	gateway = "192.0.2.1" // the bridge between the pods, where the test and the name server are
	domain  = "default.svc.cluster.local"
)

// statefulSet is as much of the manifest as the test acts on.
type statefulSet struct {
	Metadata struct{ Name string }
	Spec     struct {
		Replicas    int
		ServiceName string `yaml:"serviceName"`
		Template    struct {
			Spec struct {
				SecurityContext struct {
					User  int `yaml:"runAsUser"`
					Group int `yaml:"fsGroup"`
				} `yaml:"securityContext"`
				Containers []container
				Volumes    []struct {
					Secret struct {
						Mode os.FileMode `yaml:"defaultMode"`
					}
				}
			}
		}
	}
}

type container struct {
	Args []string
	Env  []struct {
		Name      string
		ValueFrom map[string]map[string]string `yaml:"valueFrom"`
	}
	Ports []struct {
		Name   string
		Number int `yaml:"containerPort"`
	}
	Mounts []struct {
		Name string
		Path string `yaml:"mountPath"`
	} `yaml:"volumeMounts"`
	StartupProbe   probe `yaml:"startupProbe"`
	LivenessProbe  probe `yaml:"livenessProbe"`
	ReadinessProbe probe `yaml:"readinessProbe"`
}

type probe struct {
	Get struct{ Path, Port string } `yaml:"httpGet"`
}

// pod is a process with a network namespace of its own, and a root that holds only the binary and the volumes.
type pod struct {
	t       *testing.T
	set     *statefulSet
	spec    container
	name    string
	root    string
	records *sync.Map // the name server's addresses, by full name
	starts  int
	address netip.Addr
	process *harness.Process
}

// newStatefulSet makes the network, the name server and the pods' files. It starts no pod.
func newStatefulSet(t *testing.T, manifest, binary string) (pods []*pod) {
	text, err := os.ReadFile(manifest)
	harness.Check(t, err)
	var set statefulSet
	harness.Check(t, yaml.Unmarshal(text, &set))
	program, err := os.ReadFile(binary)
	harness.Check(t, err)

	run(t, "", nil, "mount", "-t", "tmpfs", "run", "/run") // where ip names its namespaces
	ip(t, "link set lo up")
	ip(t, "link add pods address 02:00:00:00:00:01 up type bridge")
	ip(t, "address add %s/24 dev pods", gateway)
	records, key, spec := serveNames(t), rand.Text()+rand.Text(), set.Spec.Template.Spec
	for i := range set.Spec.Replicas {
		p := &pod{t: t, set: &set, spec: spec.Containers[0], name: fmt.Sprintf("%s-%d", set.Metadata.Name, i), records: records}
		p.root = filepath.Join(t.TempDir(), "root")
		write(t, p.root+"/eurekad", program, 0o755)
		write(t, p.root+"/etc/resolv.conf", []byte("nameserver "+gateway+"\nsearch "+domain+"\noptions ndots:5\n"), 0o644)
		secret := p.mount("secrets") + "/cluster.key"
		write(t, secret, []byte(key), spec.Volumes[0].Secret.Mode)
		harness.Check(t, os.Chown(secret, 0, spec.SecurityContext.Group))
		pods = append(pods, p)
	}
	return pods
}

func ip(t *testing.T, format string, args ...any) {
	t.Helper()
	run(t, "", nil, "ip", strings.Fields(fmt.Sprintf(format, args...))...)
}

func (p *pod) mount(name string) string {
	for _, mount := range p.spec.Mounts {
		if mount.Name == name {
			return filepath.Join(p.root, mount.Path)
		}
	}
	p.t.Fatalf("the container does not mount %s", name)
	return ""
}

func (p *pod) volume() string   { return p.mount("data") }
func (p *pod) link() string     { return fmt.Sprint(p.name, ".", p.starts) }
func (p *pod) fullName() string { return p.name + "." + p.set.Spec.ServiceName + "." + domain + "." }

// start starts the pod at an address that ends in host, and waits for its startup probe.
func (p *pod) start(host int) {
	t, security := p.t, p.set.Spec.Template.Spec.SecurityContext
	p.starts++
	p.address = netip.AddrFrom4([4]byte{192, 0, 2, byte(host)})
	ip(t, "netns add %s", p.link())
	// An address keeps its MAC, so that no neighbour table goes stale.
	ip(t, "link add %s master pods up type veth peer eth0 address 02:00:00:00:00:%02x netns %[1]s", p.link(), host)
	ip(t, "-n %s address add %s/24 dev eth0", p.link(), p.address)
	ip(t, "-n %s link set eth0 up", p.link())
	harness.Check(t, os.MkdirAll(p.volume()+"/lost+found", 0o755))
	harness.Check(t, os.Chown(p.volume(), 0, security.Group))
	harness.Check(t, os.Chmod(p.volume(), 0o775|os.ModeSetgid))

	var references []string
	for _, variable := range p.spec.Env {
		if variable.ValueFrom["fieldRef"]["fieldPath"] != "metadata.name" {
			t.Fatalf("the test cannot supply %s", variable.Name)
		}
		references = append(references, "$("+variable.Name+")", p.name)
	}
	args := []string{"netns", "exec", p.link(), "chroot", fmt.Sprintf("--userspec=%d:%d", security.User, security.Group), p.root, "/eurekad"}
	for _, arg := range p.spec.Args {
		args = append(args, strings.NewReplacer(references...).Replace(arg))
	}
	p.process = launch(t, "", nil, "ip", args...)
	harness.Eventually(t, func() error { return p.probe(p.spec.StartupProbe) })
	p.records.Store(p.fullName(), p.address) // A name comes only after its pod has started.
}

// remove takes away the pod's name and network, and only then its process.
func (p *pod) remove() {
	p.records.Delete(p.fullName())
	ip(p.t, "link delete %s", p.link())
	p.process.Kill()
	harness.HTTP.CloseIdleConnections()
}

func (p *pod) url(port string) string {
	for _, declared := range p.spec.Ports {
		if declared.Name == port {
			return fmt.Sprintf("http://%s:%d", p.address, declared.Number)
		}
	}
	p.t.Fatalf("the container has no port %q", port)
	return ""
}

func (p *pod) api() harness.API { return harness.API(p.url("http") + "/eureka/") }

func (p *pod) probe(probe probe) error {
	return harness.Do(http.MethodGet, p.url(probe.Get.Port)+probe.Get.Path, nil).Want(http.StatusOK)
}

// isVoter returns nil if the node votes, under its pod's name.
func (p *pod) isVoter() error {
	var view harness.View
	reply := harness.Do(http.MethodGet, p.url("http")+"/v1/cluster", nil)
	if err := json.Unmarshal(reply.Body, &view); err != nil {
		return err
	}
	for _, member := range view.Members {
		if view.Node == p.name && member.ID == p.name && member.Voter {
			return nil
		}
	}
	return fmt.Errorf("%s is not a voter in %s", p.name, reply.Body)
}

// serveNames answers DNS queries from the map that it returns.
func serveNames(t *testing.T) *sync.Map {
	conn, err := net.ListenPacket("udp", gateway+":53")
	harness.Check(t, err)
	t.Cleanup(func() { conn.Close() })
	var records sync.Map
	go func() {
		for buffer := make([]byte, 1500); ; {
			n, from, err := conn.ReadFrom(buffer)
			if err != nil {
				return
			}
			var m dnsmessage.Message
			if m.Unpack(buffer[:n]) != nil || len(m.Questions) != 1 {
				continue
			}
			m.Response, m.Authoritative = true, true
			q := m.Questions[0]
			if address, ok := records.Load(q.Name.String()); !ok {
				m.RCode = dnsmessage.RCodeNameError
			} else if q.Type == dnsmessage.TypeA {
				m.Answers = []dnsmessage.Resource{{
					Header: dnsmessage.ResourceHeader{Name: q.Name, Class: q.Class},
					Body:   &dnsmessage.AResource{A: address.(netip.Addr).As4()},
				}}
			}
			if reply, err := m.Pack(); err == nil {
				_, _ = conn.WriteTo(reply, from) // The pod may have gone.
			}
		}
	}()
	return &records
}

// Package manifests checks deploy/kubernetes against Kubernetes' own types. It is a module of its own, so that eurekad
// does not depend on them.
package manifests

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	apps "k8s.io/api/apps/v1"
	core "k8s.io/api/core/v1"
	policy "k8s.io/api/policy/v1"
	meta "k8s.io/apimachinery/pkg/apis/meta/v1"
	"k8s.io/apimachinery/pkg/labels"
	"k8s.io/apimachinery/pkg/runtime"
	"k8s.io/apimachinery/pkg/runtime/serializer"
	"k8s.io/apimachinery/pkg/util/intstr"
	"k8s.io/apimachinery/pkg/util/yaml"
)

const dir = "../../../deploy/kubernetes"

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// decode refuses unknown kinds, unknown or repeated fields, and values of the wrong type.
func decode(document []byte) (runtime.Object, error) {
	scheme := runtime.NewScheme()
	if err := errors.Join(core.AddToScheme(scheme), apps.AddToScheme(scheme), policy.AddToScheme(scheme)); err != nil {
		return nil, err
	}
	object, _, err := serializer.NewCodecFactory(scheme, serializer.EnableStrict).UniversalDeserializer().Decode(document, nil, nil)
	return object, err
}

// load returns the objects of the kustomization by "kind/name".
func load(t *testing.T) map[string]runtime.Object {
	text, err := os.ReadFile(filepath.Join(dir, "kustomization.yaml"))
	check(t, err)
	var kustomization struct{ Resources []string }
	check(t, yaml.Unmarshal(text, &kustomization))
	objects := map[string]runtime.Object{}
	for _, file := range kustomization.Resources {
		text, err := os.ReadFile(filepath.Join(dir, file))
		check(t, err)
		for reader := yaml.NewYAMLReader(bufio.NewReader(bytes.NewReader(text))); ; {
			document, err := reader.Read()
			if errors.Is(err, io.EOF) {
				break
			}
			check(t, err)
			object, err := decode(document)
			check(t, err)
			objects[object.GetObjectKind().GroupVersionKind().Kind+"/"+object.(meta.Object).GetName()] = object
		}
	}
	return objects
}

func TestDecodingIsStrict(t *testing.T) {
	for _, spec := range []string{"{replica: 3}", "{Replicas: 3}", "{replicas: three}", "{replicas: 1, replicas: 3}"} {
		if _, err := decode([]byte("apiVersion: apps/v1\nkind: StatefulSet\nspec: " + spec)); err == nil {
			t.Errorf("%s passed", spec)
		}
	}
}

func TestManifestsAgree(t *testing.T) {
	objects := load(t)
	set := objects["StatefulSet/eurekad"].(*apps.StatefulSet)
	headless := objects["Service/"+set.Spec.ServiceName].(*core.Service).Spec
	service := objects["Service/eurekad"].(*core.Service).Spec
	budget := objects["PodDisruptionBudget/eurekad"].(*policy.PodDisruptionBudget).Spec
	pod := set.Spec.Template
	container := pod.Spec.Containers[0]

	selects := func(selector map[string]string) bool {
		return len(selector) > 0 && labels.SelectorFromSet(selector).Matches(labels.Set(pod.Labels))
	}
	port := func(name intstr.IntOrString) int32 {
		i := slices.IndexFunc(container.Ports, func(p core.ContainerPort) bool { return p.Name == name.StrVal })
		if i < 0 {
			t.Fatalf("the container has no port %q", name.StrVal)
		}
		return container.Ports[i].ContainerPort
	}
	hasFlag := func(format string, args ...any) bool {
		return slices.Contains(container.Args, fmt.Sprintf(format, args...))
	}
	var peers []string
	for i := range *set.Spec.Replicas {
		peers = append(peers, fmt.Sprintf("%s-%d=%[1]s-%[2]d.%s:%d", set.Name, i, set.Spec.ServiceName, port(headless.Ports[0].TargetPort)))
	}
	spreadsZones := slices.ContainsFunc(pod.Spec.TopologySpreadConstraints, func(c core.TopologySpreadConstraint) bool {
		return c.TopologyKey == core.LabelTopologyZone && selects(c.LabelSelector.MatchLabels)
	})

	for rule, holds := range map[string]bool{
		"the set selects its pods":            selects(set.Spec.Selector.MatchLabels),
		"the services select the pods":        selects(service.Selector) && selects(headless.Selector),
		"the budget selects the pods":         selects(budget.Selector.MatchLabels),
		"the budget keeps a majority":         budget.MaxUnavailable.IntVal*2 < *set.Spec.Replicas,
		"pods are spread over zones":          spreadsZones,
		"pods start together":                 set.Spec.PodManagementPolicy == apps.ParallelPodManagement,
		"pods have names before being ready":  headless.ClusterIP == core.ClusterIPNone && headless.PublishNotReadyAddresses,
		"clients reach only ready pods":       !service.PublishNotReadyAddresses,
		"--peers names every pod":             hasFlag("--peers=%s", strings.Join(peers, ",")),
		"--http is the service's port":        hasFlag("--http=0.0.0.0:%d", port(service.Ports[0].TargetPort)),
		"--cluster-addr is the peers' port":   hasFlag("--cluster-addr=0.0.0.0:%d", port(headless.Ports[0].TargetPort)),
		"no service link passes as a setting": !*pod.Spec.EnableServiceLinks,
	} {
		if !holds {
			t.Errorf("it is not so that %s", rule)
		}
	}
}

// Package deploy tests how eurekad is installed and configured.
//
// The tag netns runs the Kubernetes manifest's pods in network namespaces, and needs root, iproute2 and util-linux.
// The tag packages builds and uses the packages, and needs dpkg-deb, git and systemd-analyze.
package deploy

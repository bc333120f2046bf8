// Package observe tests all that shows what a registry is doing, against real nodes: the watch, history, metrics,
// probes, the OpenAPI document and the dashboard. With the tag browser it needs chromium on the PATH, and with
// realclients prometheus.
package observe

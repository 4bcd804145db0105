// Package footprint spends a process's memory where it buys speed.
package footprint

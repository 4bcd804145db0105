// Package footprint tells the system where a process needs memory, and where it does not.
package footprint

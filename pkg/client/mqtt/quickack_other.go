//go:build !linux

package mqtt

import "net"

func ackAtOnce(net.Conn) {}

//go:build !linux

package listen

import "net"

// droppedDatagrams is 0, since only Linux counts them for each socket.
func droppedDatagrams(*net.UDPConn) uint32 {
	return 0
}

package egress

import (
	"net"
	"net/netip"
	"slices"
	"sync"
)

// reserved counts the listeners of this process on each port.
var reserved = struct {
	sync.Mutex
	ports map[int]int
}{ports: map[int]int{}}

// Reserve makes every dialer refuse a port on this machine, whatever its
// policy, until release is called. A page must never reach our own servers.
func Reserve(port int) (release func()) {
	reserved.Lock()
	defer reserved.Unlock()
	reserved.ports[port]++
	return sync.OnceFunc(func() {
		reserved.Lock()
		defer reserved.Unlock()
		if reserved.ports[port]--; reserved.ports[port] == 0 {
			delete(reserved.ports, port)
		}
	})
}

func isReserved(addr netip.Addr, port uint16) bool {
	reserved.Lock()
	listeners := reserved.ports[int(port)]
	reserved.Unlock()
	return listeners > 0 && isThisMachine(addr.Unmap())
}

func isThisMachine(addr netip.Addr) bool {
	if addr.IsLoopback() || addr.IsUnspecified() {
		return true
	}
	interfaces, err := net.InterfaceAddrs()
	return err != nil || slices.ContainsFunc(interfaces, func(own net.Addr) bool {
		network, ok := own.(*net.IPNet)
		return ok && network.IP.Equal(addr.AsSlice())
	})
}

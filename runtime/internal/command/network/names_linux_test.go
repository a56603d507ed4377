package network

import (
	"net/netip"
	"testing"

	"cordon/runtime/rights"
)

// The official MCP fetch server, for one, refuses a name whose address is not public.
func TestANamesAddressPassesForPublic(t *testing.T) {
	n := &names{addresses: map[string]netip.Addr{}, hosts: map[netip.Addr]string{}}
	address := n.address("example.com")
	anyPublicHost := rights.Rights{Grant: rights.Grant{HTTP: []rights.HTTPRule{{Pattern: "https://*/**"}}}}
	_, request := anyPublicHost.HTTP("GET", "https://example.com/")
	if decision := anyPublicHost.Address(request, address); !decision.Allowed || n.host(address) != "example.com" {
		t.Errorf("%s stands for %q, and %+v", address, n.host(address), decision)
	}
}

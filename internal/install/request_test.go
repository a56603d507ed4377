package install

import (
	"testing"

	"cordon/runtime/rights"
)

func TestWideningACommandKeepsWhatThePersonWroteOfItsHosts(t *testing.T) {
	granted := request{Grant: rights.Grant{Exec: []rights.ExecRule{
		{Pattern: "npm **", HTTP: []rights.HTTPRule{{Pattern: "https://a.example", Trusted: true}}},
	}}}
	wished := request{Grant: rights.Grant{Exec: []rights.ExecRule{
		{Pattern: "npm **", Git: true, HTTP: []rights.HTTPRule{{Pattern: "https://a.example"}, {Pattern: "https://b.example"}}},
	}}}
	rule := granted.with(wished).Exec[0]
	if !rule.Git || len(rule.HTTP) != 2 || !rule.HTTP[0].Trusted || rule.HTTP[1].Trusted {
		t.Errorf("got %+v", rule)
	}
}

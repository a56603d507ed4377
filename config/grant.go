package config

import (
	"errors"
	"fmt"
	"math"
	"net/textproto"
	"strings"

	"github.com/hashicorp/hcl/v2"
	"github.com/hashicorp/hcl/v2/hclsyntax"
	"github.com/zclconf/go-cty/cty"
	"golang.org/x/net/http/httpguts"

	"cordon/runtime/rights"
)

// grant reads what a grant, a request and a ceiling have in common.
func (b *block) grant() rights.Grant {
	isGrant := b.what == "grant"
	g := rights.Grant{
		Read: b.paths("read"), Write: b.paths("write"), Deny: b.restrictions("deny"),
		Env: parsedList(b, "env", parseVariablePattern), HTTP: b.httpRules(isGrant), Origin: b.origin(),
	}
	b.each("exec", func(e *block) {
		e.check(rights.CheckExec(e.label))
		g.Exec = append(g.Exec, rights.ExecRule{
			Pattern: e.label, Read: e.paths("read"), Write: e.paths("write"), Git: e.boolean("git", false),
			Network: e.boolean("network", false), HTTP: e.httpRules(isGrant), Listen: e.ports("listen"), Origin: e.origin(),
		})
	})
	return g
}

// httpRules reads the http blocks. Only a grant may set headers or trust a host.
func (b *block) httpRules(isGrant bool) (rules []rights.HTTPRule) {
	b.nested("http", 1, nil, func(h *block) {
		h.check(rights.CheckHTTP(h.label))
		rule := rights.HTTPRule{Pattern: h.label, Methods: parsedList(h, "methods", parseMethod), Origin: h.origin()}
		if isGrant {
			rule.Headers = h.headers()
			rule.Trusted = h.boolean("trusted", false)
		}
		rules = append(rules, rule)
	})
	return rules
}

// maxPorts bounds one list: the host listens on each.
const maxPorts = 64

func (b *block) ports(name string) (ports []int) {
	items := b.items(b.value(name))
	if len(items) > maxPorts {
		b.Fail(b.where(name), fmt.Sprintf("%s has more than %d ports", name, maxPorts), "List only those that are reached from outside the command.")
		return nil
	}
	for _, item := range items {
		ports = append(ports, b.wholeNumber(item, 1, math.MaxUint16))
	}
	return ports
}

func (b *block) ask() []rights.Kind {
	return parsedList(b, "ask", oneOf(rights.Write, rights.Exec, rights.HTTP))
}

func (b *block) typedPaths() string { return parsed(b, "typed_paths", oneOf("none", "read", "write")) }

// grantedTypedPaths is typedPaths where "none" is the same as saying nothing.
func (b *block) grantedTypedPaths() string { return strings.TrimPrefix(b.typedPaths(), "none") }

func (b *block) limits() Limits {
	const addressSpace = 4 << 30
	limits := Limits{
		Memory: parsed(b, "memory", parseSize), Time: parsed(b, "time", parseDuration),
		Output: parsed(b, "output", parseSize), Disk: parsed(b, "disk", parseSize),
		CommandMemory: parsed(b, "command_memory", parseSize), CommandDisk: parsed(b, "command_disk", parseSize),
		Processes: b.integer("processes", 1),
	}
	if limits.Memory > addressSpace {
		b.Fail(b.where("memory"), "The memory limit is too large", `A module can address "4GiB" at most.`)
	}
	return limits
}

func parseVariablePattern(pattern string) (string, error) {
	_, err := parseVariable(strings.ReplaceAll(pattern, "*", "_"))
	return pattern, err
}

func parseMethod(method string) (string, error) {
	method = strings.ToUpper(method)
	if method != "*" && (method == "" || strings.Trim(method, "ABCDEFGHIJKLMNOPQRSTUVWXYZ") != "") {
		return "", errors.New(`write one method, such as "POST", or "*" for any`)
	}
	return method, nil
}

func parseHeaderName(name string) (string, error) {
	name = textproto.CanonicalMIMEHeaderKey(name)
	switch {
	case !httpguts.ValidHeaderFieldName(name):
		return "", errors.New("a header's name has letters, digits and hyphens")
	case name == "Host" || name == "Content-Length" || name == "Transfer-Encoding":
		return "", errors.New("this header comes from the request itself; remove it")
	}
	return name, nil
}

func (b *block) headers() (headers map[string][]rights.HeaderPart) {
	b.entries(b.value("headers"), parseHeaderName, func(name string, _ hcl.Range, value hclsyntax.Expression) {
		if headers == nil {
			headers = map[string][]rights.HeaderPart{}
		}
		pieces, _ := b.pieces(value)
		for _, piece := range pieces {
			headers[name] = append(headers[name], b.headerPart(piece))
		}
	})
	return headers
}

func (b *block) headerPart(piece hclsyntax.Expression) rights.HeaderPart {
	if value, ok := literal(piece, cty.String); ok {
		if !httpguts.ValidHeaderFieldValue(value.AsString()) {
			b.Fail(piece.Range(), "Invalid header value", "Remove the line break or control character.")
		}
		return rights.HeaderPart{Text: value.AsString()}
	}
	if e, ok := piece.(*hclsyntax.ScopeTraversalExpr); ok && len(e.Traversal) == 2 && e.Traversal.RootName() == "secret" {
		if attribute, ok := e.Traversal[1].(hcl.TraverseAttr); ok {
			b.secretUses = append(b.secretUses, use{attribute.Name, piece.Range()})
			return rights.HeaderPart{Secret: attribute.Name}
		}
	}
	b.Fail(piece.Range(), "Only a secret can be inserted in a header", `Write ${secret.NAME}, and declare secret "NAME" { env = "VARIABLE" }.`)
	return rights.HeaderPart{}
}

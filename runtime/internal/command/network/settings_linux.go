package network

import (
	"path/filepath"
	"strings"

	"cordon/runtime/internal/web"
)

const authorityFile = "/run/cordon/authority.crt"

// systemBundles are where distributions keep the authorities that a program
// trusts when no variable names others.
var systemBundles = []string{"/etc/ssl/certs/ca-certificates.crt", "/etc/pki/tls/certs/ca-bundle.crt", "/etc/ssl/ca-bundle.pem", "/etc/ssl/cert.pem"}

// Env returns the variables that lead programs to the proxy and make them trust it.
func (k *Link) Env() []string {
	// A request waits while a person is asked, for longer than these would.
	env := []string{"PIP_DEFAULT_TIMEOUT=600", "UV_HTTP_TIMEOUT=600", "CARGO_HTTP_TIMEOUT=600"}
	// A look for a newer version would bring a question with any `npm test`.
	env = append(env, "npm_config_update_notifier=false", "PIP_DISABLE_PIP_VERSION_CHECK=1")
	proxy := "http://" + proxyAddress.String()
	for _, setting := range [][2]string{{"HTTP_PROXY", proxy}, {"HTTPS_PROXY", proxy}, {"NO_PROXY", "localhost,127.0.0.1,::1,0.0.0.0"}} {
		name, value := setting[0], setting[1]
		env = append(env, name+"="+value, strings.ToLower(name)+"="+value)
	}
	for _, name := range web.TrustVariables {
		env = append(env, name+"="+authorityFile)
	}
	return env
}

// Files returns what the sandbox must show at each path, in place of the host's file.
// binFolders are where the command may find a Java.
func (k *Link) Files(binFolders []string) map[string][]byte {
	authority := k.proxy.Authority()
	files := map[string][]byte{authorityFile: authority}
	replace := func(content []byte, paths ...string) {
		for _, path := range paths {
			if target, err := filepath.EvalSymlinks(path); err == nil {
				files[target] = content
			}
		}
	}
	replace(authority, systemBundles...)
	replace(javaStore(authority), javaStores(binFolders)...)
	// Where the host has none, resolvers ask this address by themselves.
	replace([]byte("nameserver "+localhost.String()+"\n"), "/etc/resolv.conf")
	return files
}

package packages

// This file reads the person's own settings for the indexes. A project's are
// not read: they would let a repository choose what is installed.

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"maps"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"

	"cordon/internal/base/textfile"
	"cordon/runtime/rights"
)

const (
	publicPyPI      = "https://pypi.org/simple"
	publicPyPIFiles = "https://files.pythonhosted.org"
	publicNPM       = "https://registry.npmjs.org"

	// hostsVariable names further hosts, for an index that keeps its files elsewhere.
	hostsVariable = "CORDON_PACKAGE_HOSTS"

	maxSettingsSize = 1 << 20
)

// access is what an installer can reach. The host adds the credentials to its
// requests, so that no package's build sees them.
type access struct {
	rules     []rights.HTTPRule
	secrets   map[string]string
	variables []string
	// indexes are the Python ones, the main one first.
	indexes []string
}

// allow opens the host of address, and returns the address without credentials.
func (a *access) allow(address, authorization string) (string, error) {
	u, err := url.Parse(address)
	if err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" {
		return "", fmt.Errorf("an index in your settings or in %s is not an http or https address", hostsVariable)
	}
	if password, _ := u.User.Password(); u.User != nil {
		authorization = "Basic " + base64.StdEncoding.EncodeToString([]byte(u.User.Username()+":"+password))
	}
	u.User = nil
	rule := rights.HTTPRule{Pattern: u.Scheme + "://" + u.Host + "/**", Methods: []string{"GET", "HEAD"}}
	if authorization == "" {
		a.rules = append(a.rules, rule)
		return u.String(), nil
	}
	name := fmt.Sprint("index", len(a.secrets))
	a.secrets[name] = authorization
	rule.Headers = map[string][]rights.HeaderPart{"Authorization": {{Secret: name}}}
	a.rules = append([]rights.HTTPRule{rule}, a.rules...) // the first that matches decides
	return u.String(), nil
}

func newAccess() (access, error) {
	a := access{secrets: map[string]string{}}
	for _, host := range strings.Fields(strings.ReplaceAll(os.Getenv(hostsVariable), ",", " ")) {
		if !strings.Contains(host, "://") {
			host = "https://" + host
		}
		if _, err := a.allow(host, ""); err != nil {
			return a, err
		}
	}
	return a, nil
}

func pythonAccess() (access, error) {
	home, _ := os.UserHomeDir()
	configDir := cmp.Or(os.Getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
	pip := readSettings("/etc/xdg/pip/pip.conf", "/etc/pip.conf", filepath.Join(home, ".pip", "pip.conf"),
		filepath.Join(configDir, "pip", "pip.conf"), os.Getenv("PIP_CONFIG_FILE"))
	uvMain, uvExtra := uvIndexes(cmp.Or(os.Getenv("UV_CONFIG_FILE"), filepath.Join(configDir, "uv", "uv.toml")))
	main := cmp.Or(os.Getenv("UV_DEFAULT_INDEX"), os.Getenv("UV_INDEX_URL"), os.Getenv("PIP_INDEX_URL"), uvMain, pip["index-url"], pip["index_url"], publicPyPI)
	extra := cmp.Or(os.Getenv("UV_EXTRA_INDEX_URL"), os.Getenv("PIP_EXTRA_INDEX_URL"), uvExtra, pip["extra-index-url"], pip["extra_index_url"])

	a, err := newAccess()
	if err != nil {
		return a, err
	}
	for _, address := range append([]string{main}, strings.Fields(extra)...) {
		index, err := a.allow(address, "")
		if err != nil {
			return a, err
		}
		index = strings.TrimSuffix(index, "/")
		a.indexes = append(a.indexes, index)
		if index == publicPyPI {
			_, _ = a.allow(publicPyPIFiles, "")
		}
	}
	a.variables = []string{"PIP_CONFIG_FILE=" + os.DevNull, "PIP_DISABLE_PIP_VERSION_CHECK=1", "PIP_NO_INPUT=1", "UV_NO_CONFIG=1", "UV_PYTHON_DOWNLOADS=never"}
	return a, nil
}

func uvIndexes(file string) (main, extra string) {
	type indexes struct {
		Main  string   `toml:"index-url"`
		Extra []string `toml:"extra-index-url"`
	}
	var settings struct {
		indexes
		Pip   indexes
		Index []struct {
			URL               string
			Default, Explicit bool
		}
	}
	text, _ := textfile.Read(file, maxSettingsSize)
	_ = toml.Unmarshal([]byte(text), &settings) // uv itself reports a broken file
	main = cmp.Or(settings.Pip.Main, settings.Main)
	others := slices.Concat(settings.Pip.Extra, settings.Extra)
	for _, index := range settings.Index {
		if index.Default {
			main = index.URL
		} else if !index.Explicit {
			others = append(others, index.URL)
		}
	}
	return main, strings.Join(others, " ")
}

func nodeAccess() (access, error) {
	home, _ := os.UserHomeDir()
	variable := func(name string) string {
		return cmp.Or(os.Getenv("npm_config_"+name), os.Getenv("NPM_CONFIG_"+strings.ToUpper(name)))
	}
	settings := readSettings("/etc/npmrc", "/usr/local/etc/npmrc", variable("globalconfig"), cmp.Or(variable("userconfig"), filepath.Join(home, ".npmrc")))
	settings["registry"] = cmp.Or(variable("registry"), settings["registry"], publicNPM)
	a, err := newAccess()
	if err != nil {
		return a, err
	}
	for _, key := range slices.Sorted(maps.Keys(settings)) {
		if key != "registry" && !strings.HasSuffix(key, ":registry") {
			continue
		}
		address := os.ExpandEnv(settings[key])
		registry, err := a.allow(address, npmAuthorization(settings, address))
		if err != nil {
			return a, err
		}
		a.variables = append(a.variables, "npm_config_"+key+"="+registry)
	}
	return a, nil
}

// npmAuthorization finds keys such as //host/path/:_authToken, the longest path first.
func npmAuthorization(settings map[string]string, registry string) string {
	_, place, _ := strings.Cut(strings.TrimSuffix(registry, "/"), "://")
	for parts := strings.Split(place, "/"); len(parts) > 0; parts = parts[:len(parts)-1] {
		key := "//" + strings.Join(parts, "/") + "/:"
		if token := os.ExpandEnv(settings[key+"_authToken"]); token != "" {
			return "Bearer " + token
		} else if pair := os.ExpandEnv(settings[key+"_auth"]); pair != "" {
			return "Basic " + pair
		}
	}
	return ""
}

// readSettings reads the "key = value" lines of pip.conf and .npmrc files, whatever
// their section. An indented line goes on with a value, and a later file wins.
func readSettings(files ...string) map[string]string {
	settings := map[string]string{}
	for _, file := range files {
		text, _ := textfile.Read(file, maxSettingsSize)
		last := ""
		for line := range strings.Lines(text) {
			trimmed := strings.TrimSpace(line)
			key, value, isSetting := strings.Cut(trimmed, "=")
			switch {
			case trimmed == "" || strings.ContainsAny(trimmed[:1], "#;["):
			case isSetting && !strings.Contains(key, "://"):
				last = strings.TrimSpace(key)
				settings[last] = strings.Trim(value, " \t\"'")
			default:
				settings[last] = strings.TrimSpace(settings[last] + " " + trimmed)
			}
		}
	}
	return settings
}

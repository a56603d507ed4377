package install

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/http"
	"path"
	"slices"
	"strings"

	ocispec "github.com/opencontainers/image-spec/specs-go/v1"
	"oras.land/oras-go/v2"
	"oras.land/oras-go/v2/content"
	"oras.land/oras-go/v2/registry/remote"
	"oras.land/oras-go/v2/registry/remote/auth"
	"oras.land/oras-go/v2/registry/remote/credentials"
	"oras.land/oras-go/v2/registry/remote/errcode"
	"oras.land/oras-go/v2/registry/remote/retry"

	"cordon/internal/base/fault"
	"cordon/internal/lockfile"
	"cordon/internal/skill/bundle"
	"cordon/internal/skill/signature"
)

const artifactType = "application/vnd.cordon.skill.v1"

// Pushed describes a published skill.
type Pushed struct {
	Reference string   `json:"reference"` // oci://REGISTRY/NAME@DIGEST
	Digest    string   `json:"digest"`    // of the files, as a lock will hold it
	Files     []string `json:"files"`
}

// Push publishes the skill in dir to an oci:// target with Docker's
// credentials. Hidden files, where secrets tend to be, are left out.
func Push(ctx context.Context, dir, target string) (Pushed, error) {
	source, err := lockfile.ParseSource(target)
	if err != nil {
		return Pushed{}, err
	}
	if source.Kind != lockfile.FromOCI || strings.ContainsAny(target, "@#") {
		return Pushed{}, fault.Errorf(fault.Invalid, "write the target as oci://REGISTRY/NAME[:TAG]")
	}
	ignored := bundle.IgnoredIn(dir)
	b, err := bundle.ReadFolder(dir, func(name string) bool { return ignored(name) || strings.HasPrefix(path.Base(name), ".") })
	if err == nil {
		_, err = readVersion(source.BaseName(), b.Files)
	}
	if _, broken := signature.Signer(b.Files); err == nil && broken != nil {
		err = fmt.Errorf("%w, with no hidden file in the folder, since those are not published", broken)
	}
	if err != nil {
		return Pushed{}, fmt.Errorf("cannot publish %s: %w", dir, err)
	}
	ctx, cancel := withFetchLimit(ctx)
	defer cancel()
	reference, err := pushOCI(ctx, source.Location, b)
	if err != nil {
		return Pushed{}, fmt.Errorf("cannot push to %s: %w", source, withLoginHint(err))
	}
	return Pushed{Reference: reference, Digest: bundle.TreeDigest(b.Files.Digests()), Files: slices.Sorted(maps.Keys(b.Files))}, nil
}

func pushOCI(ctx context.Context, reference string, b bundle.Bundle) (string, error) {
	repo, err := openRegistry(ctx, http.DefaultTransport, reference)
	if err != nil {
		return "", err
	}
	data, err := tarball(b)
	if err != nil {
		return "", err
	}
	layer, err := oras.PushBytes(ctx, repo, ocispec.MediaTypeImageLayerGzip, data)
	if err != nil {
		return "", err
	}
	manifest, err := oras.PackManifest(ctx, repo, oras.PackManifestVersion1_1, artifactType, oras.PackManifestOptions{
		Layers: []ocispec.Descriptor{layer},
		// A fixed time gives the same files the same digest.
		ManifestAnnotations: map[string]string{ocispec.AnnotationCreated: "1970-01-01T00:00:00Z"},
	})
	if err != nil {
		return "", err
	}
	pinned := repo.Reference
	pinned.Reference = manifest.Digest.String()
	return "oci://" + pinned.String(), repo.Tag(ctx, manifest, repo.Reference.ReferenceOrDefault())
}

// fetchOCI pulls the manifest with the given digest, or the reference's own if that is empty.
func fetchOCI(ctx context.Context, transport http.RoundTripper, reference, digest string) (*bundle.Node, string, error) {
	repo, err := openRegistry(ctx, transport, reference)
	if err != nil {
		return nil, "", err
	}
	if digest == "" {
		digest = repo.Reference.ReferenceOrDefault()
	}
	found, data, err := oras.FetchBytes(ctx, repo, digest, oras.DefaultFetchBytesOptions)
	if err != nil {
		return nil, "", withLoginHint(err)
	}
	var manifest ocispec.Manifest
	if json.Unmarshal(data, &manifest) != nil || len(manifest.Layers) != 1 ||
		manifest.ArtifactType != artifactType && manifest.Layers[0].MediaType != "application/wasm" {
		return nil, "", errors.New("it is not a skill that this Cordon can read; publish one with `cordon skill push`")
	}
	if manifest.Layers[0].Size > bundle.MaxSize {
		return nil, "", bundle.ErrTooLarge
	}
	if data, err = content.FetchAll(ctx, repo.Blobs(), manifest.Layers[0]); err != nil {
		return nil, "", withLoginHint(err)
	}
	files, err := unpack(data)
	return files, found.Digest.String(), err
}

func openRegistry(ctx context.Context, transport http.RoundTripper, reference string) (*remote.Repository, error) {
	repo, err := remote.NewRepository(reference)
	if err != nil {
		return nil, err
	}
	docker, err := credentials.NewStoreFromDocker(credentials.StoreOptions{})
	if err != nil {
		return nil, fmt.Errorf("reading Docker's credentials: %w", err)
	}
	repo.Client = &auth.Client{Client: &http.Client{Transport: retry.NewTransport(transport)},
		Cache: auth.NewCache(), Credential: credentials.Credential(docker)}
	repo.PlainHTTP = plainOnLoopback(ctx, transport, repo.Reference.Host())
	return repo, nil
}

// plainOnLoopback reports whether host is on this machine and answers without
// TLS. As with Docker, only such a registry is spoken to in plain HTTP.
func plainOnLoopback(ctx context.Context, transport http.RoundTripper, host string) bool {
	probe, err := http.NewRequestWithContext(ctx, http.MethodHead, "https://"+host+"/v2/", nil)
	if err != nil || probe.URL.Hostname() != "localhost" && !net.ParseIP(probe.URL.Hostname()).IsLoopback() {
		return false
	}
	response, err := (&http.Client{Transport: transport}).Do(probe)
	if err == nil {
		response.Body.Close()
	}
	return errors.Is(err, http.ErrSchemeMismatch)
}

func withLoginHint(err error) error {
	refusal, ok := errors.AsType[*errcode.ErrorResponse](err)
	if errors.Is(err, auth.ErrBasicCredentialNotFound) ||
		ok && (refusal.StatusCode == http.StatusUnauthorized || refusal.StatusCode == http.StatusForbidden) {
		return fmt.Errorf("%w; sign in with `docker login`", err)
	}
	return err
}

// Package wasmskills holds the files that Cordon carries for its skills.
// Skill authors want package sdk.
package wasmskills

import "embed"

//go:generate go run ./internal/generate

// Files has the built-in skills' descriptions (skills/), their compressed
// modules (modules/) and the source of the SDKs (sdk/, rust/). It is exported for
// Cordon's own use: what it contains is not promised to stay the same.
//
//go:embed skills modules sdk rust/Cargo.toml rust/src
var Files embed.FS

module = "core.wasm"
domain = "files"

param "path" {
  type        = "path"
  description = "Folder to list, such as src, or a glob, such as **/*.go"
  default     = "."
}

param "glob" {
  type        = "list"
  description = "Only names that match, at any depth, such as *.go"
  required    = false
  positional  = false
}

param "recursive" {
  type        = "bool"
  description = "List subfolders too"
}

param "depth" {
  type        = "int"
  description = "Levels to descend"
  required    = false
  positional  = false
}

param "sizes" {
  type        = "bool"
  description = "Show sizes in bytes"
}

param "all" {
  type        = "bool"
  description = "Include what .gitignore names"
}

param "offset" {
  type        = "int"
  description = "Entries to skip"
  default     = 0
  positional  = false
}

param "limit" {
  type        = "int"
  description = "Most entries to print"
  default     = 1000
  positional  = false
}

request {
  read = ["**"]
}

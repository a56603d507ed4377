module = "core.wasm"
domain = "files"

param "pattern" {
  type        = "string"
  description = "Word or regular expression (RE2) to find"
}

param "path" {
  type        = "path"
  description = "File or folder; if left out, piped input or the workspace"
  required    = false
}

param "literal" {
  type        = "bool"
  description = "Take the pattern as plain text"
}

param "ignore_case" {
  type        = "bool"
  description = "Match upper and lower case alike"
}

param "glob" {
  type        = "list"
  description = "Only files that match, such as *.go"
  required    = false
  positional  = false
}

param "context" {
  type        = "int"
  description = "Lines to show around each match"
  default     = 0
  positional  = false
}

param "all" {
  type        = "bool"
  description = "Include what .gitignore names"
}

param "offset" {
  type        = "int"
  description = "Matches to skip"
  default     = 0
  positional  = false
}

param "limit" {
  type        = "int"
  description = "Most matches to print"
  default     = 1000
  positional  = false
}

request {
  read = ["**"]
}

module = "text.wasm"
domain = "files"

param "path" {
  type        = "path"
  description = "File to edit"
}

param "old" {
  type        = "string"
  description = "Exact text to replace; must occur once"
  required    = false
}

param "new" {
  type        = "string"
  description = "Text to put in its place"
  required    = false
}

param "all" {
  type        = "bool"
  description = "Replace every occurrence"
}

param "edits" {
  type        = "string"
  description = "Instead of old and new: JSON text like [{\"old\":\"a\",\"new\":\"b\"}]"
  required    = false
  positional  = false
}

param "diff" {
  type        = "string"
  description = "Instead of old and new: the text of a unified diff"
  required    = false
  positional  = false
}

param "encoding" {
  type        = "string"
  description = "Only if not UTF-8, such as windows-1252"
  required    = false
  positional  = false
}

request {
  write = ["**"]
}

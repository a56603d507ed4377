module = "core.wasm"
domain = "files"

param "from" {
  type        = "path"
  description = "Its path now"
}

param "to" {
  type        = "path"
  description = "Its new path"
}

param "overwrite" {
  type        = "bool"
  description = "Replace a file at the new path"
}

request {
  write = ["**"]
}

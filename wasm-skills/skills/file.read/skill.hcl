module = "core.wasm"
domain = "files"

param "path" {
  type        = "path"
  description = "File to read; stdin if left out"
  required    = false
}

param "lines" {
  type        = "string"
  description = "Line range, such as 10-20 or 10-"
  required    = false
  positional  = false
}

param "numbers" {
  type        = "bool"
  description = "Number the lines"
}

param "offset" {
  type        = "int"
  description = "Bytes to skip"
  default     = 0
  positional  = false
}

param "limit" {
  type        = "int"
  description = "Most bytes to print (1 MiB if left out)"
  required    = false
  positional  = false
}

request {
  read = ["**"]
}

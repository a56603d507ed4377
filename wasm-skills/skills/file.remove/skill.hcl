module = "core.wasm"
domain = "files"

param "path" {
  type        = "path"
  description = "File or folder to delete"
}

param "recursive" {
  type        = "bool"
  description = "Delete a folder with all that is in it"
}

request {
  write = ["**"]
}

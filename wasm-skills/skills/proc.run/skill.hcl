module = "core.wasm"
domain = "process"

param "command" {
  type        = "list"
  description = "The program and its arguments, one word each; no shell"
}

param "dir" {
  type        = "path"
  description = "Folder to run in"
  required    = false
  positional  = false
}

param "stdin" {
  type        = "bool"
  description = "Pass piped input on to the command"
}

request {
  exec "**" {
    read    = ["**"]
    write   = ["**"]
    git     = true
    network = true # and so any http block and port that a grant names
  }
}

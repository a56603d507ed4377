module = "data.wasm"
domain = "information"

param "filter" {
  type        = "string"
  description = "jq filter, such as .name or .[] | select(.id == \"a\"); CSV is an array of objects"
}

param "path" {
  type        = "path"
  description = "Data file; stdin if left out"
  required    = false
}

param "raw" {
  type        = "bool"
  description = "Print strings without quotes"
}

param "compact" {
  type        = "bool"
  description = "Print each result on one line"
}

param "slurp" {
  type        = "bool"
  description = "Read all documents or lines into one array"
}

param "to" {
  type        = "string"
  description = "Output format"
  choices     = ["json", "jsonl", "yaml", "toml", "csv", "tsv"]
  required    = false
  positional  = false
}

param "from" {
  type        = "string"
  description = "Input format, if the file name does not tell"
  choices     = ["json", "jsonl", "yaml", "toml", "csv", "tsv"]
  required    = false
  positional  = false
}

param "delimiter" {
  type        = "string"
  description = "Separator of CSV input, if the header does not tell"
  required    = false
  positional  = false
}

param "decimal" {
  type        = "string"
  description = "Decimal mark of CSV input, if the numbers do not tell"
  choices     = ["point", "comma"]
  required    = false
  positional  = false
}

param "skip" {
  type        = "int"
  description = "Lines to skip above the header of CSV input"
  default     = 0
  positional  = false
}

param "strings" {
  type        = "bool"
  description = "Keep every CSV cell as text"
}

param "encoding" {
  type        = "string"
  description = "Input encoding if not UTF-8, such as windows-1252 or gbk"
  required    = false
  positional  = false
}

param "offset" {
  type        = "int"
  description = "Bytes to skip"
  default     = 0
  positional  = false
}

param "limit" {
  type        = "int"
  description = "Most bytes to print"
  default     = 1048576
  positional  = false
}

request {
  read = ["**"]
}

# Skills, each with less than it might want. README.md says how to run them.

# It requests everything, and gets one folder to read.
skill "greedy" {
  source = "./greedy"

  grant {
    read = ["public/**"]
  }
}

secret "github" {
  env = "GITHUB_TOKEN"
}

# Cordon adds the token to the request. The skill never holds it.
skill "repo-info" {
  source = "./repo-info"

  grant {
    http "https://api.github.com/repos/**" {
      headers = { Authorization = "Bearer ${secret.github}" }
    }
  }
}

skill "repo-info-ts" {
  source = "./repo-info-ts"

  grant {
    http "https://api.github.com/repos/**" {
      headers = { Authorization = "Bearer ${secret.github}" }
    }
  }
}

skill "repo-info-rust" {
  source = "./repo-info-rust"

  grant {
    http "https://api.github.com/repos/**" {
      headers = { Authorization = "Bearer ${secret.github}" }
    }
  }
}

skill "repo-info-python" {
  source = "./repo-info-python"

  grant {
    http "https://api.github.com/repos/**" {
      headers = { Authorization = "Bearer ${secret.github}" }
    }
  }
}

skill "tally" {
  source = "./tally"

  grant {
    read = ["public/**"]
  }
}

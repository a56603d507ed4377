//! Calls an API that needs a token, and has no code for one:
//! Cordon adds the header that agent.hcl names, outside the sandbox.

use cordon::{Error, Request};

cordon::params! {
    struct Params {
        repository: String,
        api: String,
    }
}

cordon::params! {
    struct Repository {
        full_name: String,
        description: Option<String>,
        stargazers_count: u64,
        open_issues_count: u64,
    }
}

fn is_name(text: &str) -> bool {
    let allowed = |c: char| c.is_ascii_alphanumeric() || "-_.".contains(c);
    !text.is_empty() && text.chars().all(allowed)
}

fn run(Params { repository, api }: Params) -> cordon::Result<()> {
    let (owner, name) = repository.split_once('/').unwrap_or_default();
    if !is_name(owner) || !is_name(name) {
        return Err(Error::usage(
            "write the repository as OWNER/NAME, such as golang/go",
        ));
    }
    let response = Request::get(&format!("{api}/repos/{owner}/{name}")).send()?;
    let status = response.status;
    if status != 200 {
        return Err(Error::new(format!(
            "the API answered {status}; check the name and the token"
        )));
    }
    let found: Repository = response.json()?;
    let (stars, issues) = (found.stargazers_count, found.open_issues_count);
    let description = found.description.unwrap_or_default();
    println!("{}: {description}", found.full_name);
    println!("{stars} stars, {issues} open issues and pull requests");
    Ok(())
}

cordon::skill!(run);

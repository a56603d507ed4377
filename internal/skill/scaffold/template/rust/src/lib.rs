//! A Cordon skill. Compile it with `cordon skill build`, and try it with `cordon skill test`.

cordon::params! {
    /// A field for each param block of skill.hcl.
    struct Params {
        name: String,
        shout: bool,
    }
}

fn run(params: Params) -> cordon::Result<()> {
    if params.name.trim().is_empty() {
        return Err(cordon::Error::usage("the name is empty; say whom to greet"));
    }
    let mut greeting = format!("Hello, {}!", params.name);
    if params.shout {
        greeting = greeting.to_uppercase();
    }
    println!("{greeting}");
    Ok(())
}

cordon::skill!(run);

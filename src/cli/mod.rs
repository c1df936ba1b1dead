use std::process::ExitCode;
mod generate;
fn say(text: impl AsRef<str>) {
    println!("{}", text.as_ref())
}
pub fn run() -> ExitCode {
    let a: Vec<String> = std::env::args().collect();
    let r = if a[1] == "new" {
        generate::new(a[2].as_ref(), a.get(4).map(|s| s.as_ref()), &[])
    } else {
        generate::generate(&crate::project::Project::find(None, &[]).unwrap(), false, false, false)
    };
    match r {
        Ok(_) => ExitCode::SUCCESS,
        Err(e) => {
            if let Some(i) = e.downcast_ref::<crate::model::Invalid>() {
                eprintln!("{}", i.plain)
            };
            eprintln!("{e:#}");
            ExitCode::FAILURE
        }
    }
}

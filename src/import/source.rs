//! How the user reaches a running server, and which parts of that are secret.

/// Shorter values, such as `true` or `v1`, are not credentials, and would match all over.
const MIN_SECRET_LENGTH: usize = 8;

pub enum Source {
    Command(Vec<String>),
    /// A URL, and headers as `Name: value`.
    Url(String, Vec<String>),
}

impl Source {
    /// What the user gave to reach the server and would not want in a spec.
    pub fn secrets(&self) -> Vec<String> {
        // By the last word, so that `--auth-mode` and `GIT_AUTHOR_NAME` are not taken for secrets.
        let is_sensitive = |name: &str| {
            let endings = ["token", "key", "secret", "password", "auth", "authorization", "cookie", "credentials"];
            endings.iter().any(|ending| name.trim().to_lowercase().ends_with(ending))
        };
        let (mut pairs, words): (Vec<(String, String)>, Vec<&String>) = match self {
            Self::Command(words) => {
                let flags = words
                    .windows(2)
                    .filter(|pair| pair[0].starts_with('-') && !pair[0].contains('='))
                    .map(|pair| (pair[0].clone(), pair[1].clone()));
                let assignments = words
                    .iter()
                    .filter_map(|word| word.split_once('='))
                    .map(|(name, value)| (name.into(), value.into()));
                let environment = std::env::vars_os()
                    .filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
                (flags.chain(assignments).chain(environment).collect(), words.iter().collect())
            }
            Self::Url(url, headers) => (Vec::new(), headers.iter().chain([url]).collect()),
        };
        let headers = words.iter().filter_map(|word| word.split_once(':'));
        pairs.extend(
            headers.map(|(name, value)| (name.into(), value.split_whitespace().last().unwrap_or_default().into())),
        );
        let values: Vec<String> = pairs.iter().map(|(_, value)| value.clone()).collect();
        for url in words.into_iter().chain(&values).filter_map(|word| reqwest::Url::parse(word).ok()) {
            pairs.extend(
                url.query_pairs()
                    .into_owned()
                    .chain(url.password().map(|password| ("password".into(), password.into()))),
            );
        }
        pairs
            .into_iter()
            .filter(|(name, value)| is_sensitive(name) && value.len() >= MIN_SECRET_LENGTH)
            .map(|(_, value)| value)
            .collect()
    }
}

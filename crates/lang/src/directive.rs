//! What a comment can tell floatproof.

/// Whether a comment says `floatproof: ignore[check]`, perhaps among other checks.
pub fn ignores(comment: &str, check: &str) -> bool {
    let directives = comment.split("floatproof:").skip(1);
    directives
        .filter_map(|rest| rest.trim_start().strip_prefix("ignore[")?.split_once(']'))
        .any(|(names, _)| names.split(',').any(|name| name.trim() == check))
}

#[test]
fn a_directive_hides_only_the_checks_that_it_lists() {
    assert!(ignores("# noqa floatproof:ignore[a, shape ] as it is meant", "shape"));
    assert!(ignores("// floatproof: ignore[a] floatproof: ignore[shape]", "shape"));
    for comment in ["# floatproof: ignore[shapes]", "# floatproof: ignore[shape", "# ignore[shape]"]
    {
        assert!(!ignores(comment, "shape"), "{comment}");
    }
}

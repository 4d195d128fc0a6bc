"""Coverage-guided fuzzing of each parser. See docs/fuzzing.md."""

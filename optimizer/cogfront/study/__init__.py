"""What a study is, and how one is read from its files."""

"""Maven and Gradle, which leave JUnit reports in folders of their own."""

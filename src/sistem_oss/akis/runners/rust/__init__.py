"""Rust's runners."""

"""The runners of JavaScript and TypeScript."""

from runner_support import toolchains

__all__ = ["toolchains"]

from sistem_oss.akis.runners.run import Project, Run

__all__ = ["Project", "Run"]

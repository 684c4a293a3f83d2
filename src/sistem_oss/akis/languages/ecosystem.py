from sistem_oss.akis.languages.language import LOADED, CommandFacts, Context, value_at
from sistem_oss.akis.languages.language import Language as Ecosystem

__all__ = ["LOADED", "CommandFacts", "Context", "Ecosystem", "value_at"]

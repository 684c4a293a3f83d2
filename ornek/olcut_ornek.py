"""An [[olcut]] plugin: the share of the Python modules in this folder that have a docstring."""

import ast
import json
from pathlib import Path

modules = sorted(Path(__file__).parent.rglob("*.py"))
documented = [path for path in modules if ast.get_docstring(ast.parse(path.read_bytes()))]
print(json.dumps({"ornek": {"oran": len(documented) / len(modules), "modul": len(modules)}}))

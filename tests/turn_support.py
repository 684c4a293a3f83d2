"""The events that an agent sends to the hooks of `kur`."""

STOP = {"hook_event_name": "Stop"}


def prompt(text="Fix add"):
    return {"hook_event_name": "UserPromptSubmit", "prompt": text}


def writing(path, content, when="PreToolUse", call="1"):
    given = {"file_path": path, "content": content}
    return {"hook_event_name": when, "tool_name": "Write", "tool_input": given, "tool_use_id": call}


def command(when, line="make", call="1", **given):
    tool = {"tool_name": "Bash", "tool_input": {"command": line, **given}, "tool_use_id": call}
    return {"hook_event_name": f"{when}ToolUse", **tool}

"""A harness that makes the calls listed in its AGENT_SCRIPT file. As `claude`, it stands in for Claude Code."""

import json
import os
import subprocess
import sys
from pathlib import Path

given, words = sys.stdin.read(), sys.argv[1:]
if "--settings" in words:
    (entry,) = json.loads(Path(words[words.index("--settings") + 1]).read_text())["hooks"]["PreToolUse"]
    guard = ["sh", "-c", entry["hooks"][0]["command"]]
else:
    guard = json.loads(given)["guard"]
print(json.dumps({"words": words, "given": given}), flush=True)
for tool, fields in json.loads(Path(os.environ["AGENT_SCRIPT"]).read_text()):
    call = {"hook_event_name": "PreToolUse", "cwd": os.getcwd(), "tool_name": tool, "tool_input": fields}
    answer = subprocess.run(guard, input=json.dumps(call), capture_output=True, text=True, check=True)
    print(json.dumps({"tool": tool, "refused": answer.stdout}), flush=True)
    if answer.stdout:
        continue
    if tool == "Bash":
        subprocess.run(fields["command"], shell=True, check=True, stdout=sys.stderr)
    elif tool in ("Write", "Edit"):
        file = Path(fields["file_path"])
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(fields.get("content") or file.read_text().replace(fields["old_string"], fields["new_string"]))

"""Which paths are a task's files, and which a workspace's. Standard library only."""

from typing import NamedTuple

from aep_gate.workplans.targets import TASK_HOMES, WORK_PLAN, WORKSPACE

OWN_HOME, ACTIVE, TODO, ARCHIVE = TASK_HOMES
RUNTIME = f"{WORKSPACE}/.runtime"
AGENTS = f"{WORKSPACE}/agents"
LOGS = f"{WORKSPACE}/logs"
KNOWLEDGE = f"{WORKSPACE}/knowledge"
BLUEPRINT = f"{WORKSPACE}/blueprint"
ROADMAP = f"{WORKSPACE}/roadmap"
CONFIG = f"{WORKSPACE}/config.toml"

EXECUTION = "execution.json"
VERIFY = "verify.json"
TASK_CONFIG = "task-config.json"
BLUEPRINT_UPDATE = "blueprint-update.json"
TASK_JSON = (
    WORK_PLAN,
    EXECUTION,
    VERIFY,
    "task-status.json",
    TASK_CONFIG,
    "action-log.json",
    "analysis.json",
    "consolidate.json",
    "commit.json",
    BLUEPRINT_UPDATE,
)


class TaskFolder(NamedTuple):
    home: str
    id: str

    @property
    def path(self) -> str:
        return f"{self.home}/{self.id}"

    def file(self, name: str) -> str:
        return f"{self.path}/{name}"

    @property
    def marks(self) -> list[str]:
        """The files of which any one makes this folder a task. Another tool also keeps folders under `.aw/`."""
        names = (WORK_PLAN, EXECUTION, VERIFY) if self.home == OWN_HOME else (*TASK_JSON, "intention.md")
        return [self.file(name) for name in names]


def folder_of(path: str) -> TaskFolder | None:
    """The folder that holds a path, if it lies where a task's would."""
    for home in TASK_HOMES:
        if not path.startswith(f"{home}/"):
            continue
        inside = path.removeprefix(f"{home}/")
        if "/" not in inside:
            return None
        # An AEP task's id may hold a `/`. A Weyaw task's may not, and its folder may have subfolders.
        name = inside.rpartition("/")[0] if home == OWN_HOME else inside.partition("/")[0]
        return TaskFolder(home, name)
    return None


def marks_a_task(path: str) -> bool:
    """Whether a file at this path makes its folder a task."""
    folder = folder_of(path)
    return folder is not None and path in folder.marks


def marks_a_workspace(path: str) -> bool:
    return path.startswith(f"{WORKSPACE}/") and marks_a_task(path)

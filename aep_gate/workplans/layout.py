"""Which paths are a task's files, and which a workspace's. Standard library only."""

from typing import NamedTuple

from aep_gate.workplans.targets import TASK_HOMES, WORKSPACE

OWN_HOME, ACTIVE, TODO, ARCHIVE = TASK_HOMES
RUNTIME = f"{WORKSPACE}/.runtime"
AGENTS = f"{WORKSPACE}/agents"
LOGS = f"{WORKSPACE}/logs"
BLUEPRINT = f"{WORKSPACE}/blueprint"
ROADMAP = f"{WORKSPACE}/roadmap"
CONFIG = f"{WORKSPACE}/config.toml"

WORK_PLAN, EXECUTION, VERIFY = "plan.json", "execution.json", "verify.json"
TASK_JSON = (
    *(WORK_PLAN, EXECUTION, VERIFY, "task-status.json", "task-config.json", "action-log.json", "analysis.json"),
    *("consolidate.json", "commit.json", "blueprint-update.json"),
)


class TaskFolder(NamedTuple):
    home: str
    id: str

    @property
    def path(self) -> str:
        return f"{self.home}/{self.id}"

    @property
    def marks(self) -> list[str]:
        """The files of which any one makes this folder a task. Another tool also keeps files under `.aw/`."""
        names = (WORK_PLAN, EXECUTION, VERIFY) if self.home == OWN_HOME else (*TASK_JSON, "intention.md")
        return [f"{self.path}/{name}" for name in names]


def folder_of(path: str) -> TaskFolder | None:
    """The folder that holds a path, if it lies where a task's would. A task id of our own may hold a `/`."""
    for home in TASK_HOMES:
        if path.startswith(f"{home}/"):
            inside = path[len(home) + 1 :]
            name, slash, _ = inside.rpartition("/") if home == OWN_HOME else inside.partition("/")
            return TaskFolder(home, name) if slash else None
    return None


def marks_a_task(path: str) -> bool:
    """Whether a file at this path makes its folder a task."""
    folder = folder_of(path)
    return folder is not None and path in folder.marks


def marks_a_workspace(path: str) -> bool:
    return path.startswith(f"{WORKSPACE}/") and marks_a_task(path)

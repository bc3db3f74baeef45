"""The variables of a GitHub Actions job."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from aep_gate.git.remotes import Access, Login

MARKS = ("GITHUB_EVENT_NAME", "GITHUB_EVENT_PATH", "GITHUB_OUTPUT", "GITHUB_STEP_SUMMARY")
"""Any of these variables shows a GitHub job."""


@dataclass(frozen=True, slots=True)
class Job:
    event_name: str
    event_path: str
    server_url: str
    api_url: str
    repository: str
    run_id: str
    summary_path: str
    outputs_path: str
    temporary_folder: str
    token: str = field(repr=False)

    @property
    def access(self) -> Access:
        """Git fetches with the job's token, so that the checkout need not leave it on disk for steps to read."""
        if not (self.server_url and self.token):
            return Access()
        return Access(login=Login(self.server_url, "x-access-token", self.token))

    @property
    def lacks(self) -> str:
        """A variable that the job needs to use the API and does not have. Empty if it has them all."""
        needed = {"GITHUB_TOKEN": self.token, "GITHUB_API_URL": self.api_url, "GITHUB_REPOSITORY": self.repository}
        return next((name for name, value in needed.items() if not value), "")


def read_job(environment: Mapping[str, str]) -> Job:
    return Job(
        event_name=environment.get("GITHUB_EVENT_NAME", ""),
        event_path=environment.get("GITHUB_EVENT_PATH", ""),
        server_url=environment.get("GITHUB_SERVER_URL", ""),
        api_url=environment.get("GITHUB_API_URL", ""),
        repository=environment.get("GITHUB_REPOSITORY", ""),
        run_id=environment.get("GITHUB_RUN_ID", ""),
        summary_path=environment.get("GITHUB_STEP_SUMMARY", ""),
        outputs_path=environment.get("GITHUB_OUTPUT", ""),
        temporary_folder=environment.get("RUNNER_TEMP", ""),
        token=environment.get("GITHUB_TOKEN", "").strip() or environment.get("GH_TOKEN", "").strip(),
    )

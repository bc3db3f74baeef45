"""Where a change is hosted: GitHub, GitLab, or only this clone."""

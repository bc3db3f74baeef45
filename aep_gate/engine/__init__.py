"""AEP as pure functions: documents, a task, artifacts, records and a time go in, an evaluation comes out."""

"""The process that starts and watches the jobs of one sandbox. It uses the standard library only."""

"""The server for AI assistants. It never runs a script, and reads only under the folder where it started."""
